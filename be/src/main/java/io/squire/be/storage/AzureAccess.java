package io.squire.be.storage;

import com.google.common.base.CharMatcher;
import io.squire.be.error.BackendException;
import io.squire.common.AzureOptions;
import io.squire.common.S3Options;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * How to reach one container. The endpoint and a secret are always stated, so that neither client goes looking for them.
 *
 * @param signed whether the secret is a shared access signature, and not the account's key
 */
record AzureAccess(String container, String endpoint, String account, String secret, boolean signed) {
    /** Lance fills its options from the environment, and prefers these to a key or a signature. */
    private static final Pattern ABOVE_A_KEY = Pattern.compile("(?i)AZURE_STORAGE_TOKEN");

    private static final Pattern ABOVE_A_SIGNATURE = Pattern.compile(
            "(?i)AZURE_(STORAGE_)?(TOKEN|(ACCOUNT|ACCESS|MASTER)_KEY|CLIENT_SECRET|FEDERATED_TOKEN_FILE)");

    /** Takes only the options that it knows, so that a caller cannot steer Lance by others. */
    static AzureAccess of(String container, Map<String, String> options) {
        String account = options.getOrDefault(AzureOptions.ACCOUNT, "");
        String key = options.getOrDefault(AzureOptions.KEY, "");
        String secret =
                key.isEmpty() ? options.getOrDefault(AzureOptions.SAS_TOKEN, "").replaceFirst("^\\?", "") : key;
        if (!account.matches("[a-z0-9]{3,24}") || secret.isEmpty()) {
            throw BackendException.invalid(
                    "There are no credentials for Azure; set azure.account_name, and azure.account_key or azure.sas_token on the catalog");
        }
        String endpoint = options.getOrDefault(AzureOptions.ENDPOINT, "https://" + account + ".blob.core.windows.net");
        return new AzureAccess(
                container, CharMatcher.is('/').trimTrailingFrom(endpoint), account, secret, key.isEmpty());
    }

    Map<String, String> lanceOptions(Map<String, String> environment) {
        environment.keySet().stream()
                .filter((signed ? ABOVE_A_SIGNATURE : ABOVE_A_KEY).asMatchPredicate())
                .findFirst()
                .ifPresent(name -> {
                    throw BackendException.invalid("Lance would use the backend's " + name
                            + " in place of the catalog's credentials; start the backend without that variable");
                });
        return Map.of(
                AzureOptions.ENDPOINT,
                endpoint,
                AzureOptions.ACCOUNT,
                account,
                signed ? AzureOptions.SAS_TOKEN : AzureOptions.KEY,
                secret,
                "azure_storage_use_emulator",
                "false",
                S3Options.ALLOW_HTTP,
                Boolean.toString(endpoint.startsWith("http://")));
    }

    @Override
    public String toString() {
        return container + " at " + endpoint;
    }
}
