package io.squire.fe.state;

import com.google.common.collect.ImmutableMap;
import com.google.common.io.BaseEncoding;
import io.squire.common.AzureOptions;
import io.squire.common.config.ValueType;
import io.squire.fe.error.SqlException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The Azure properties of a catalog, under Doris's names where it has one. */
final class AzureProperties {
    static final String ENDPOINT = "azure.endpoint";
    static final String ACCOUNT = "azure.account_name";
    static final String KEY = "azure.account_key";
    static final String SAS_TOKEN = "azure.sas_token";

    static final ImmutableMap<String, ValueType<?>> KNOWN = ImmutableMap.of(
            ENDPOINT, S3Properties.URL,
            ACCOUNT,
                    new ValueType<String>(
                            "3 to 24 lower-case letters and digits",
                            text -> Optional.of(text).filter(name -> name.matches("[a-z0-9]{3,24}"))),
            KEY,
                    new ValueType<String>(
                            "the key in Base64, as Azure shows it",
                            text -> Optional.of(text)
                                    .filter(key -> !key.isEmpty()
                                            && BaseEncoding.base64().canDecode(key))),
            SAS_TOKEN,
                    new ValueType<String>(
                            "a query such as sv=...&sig=..., without a URL before it",
                            text -> Optional.of(text).filter(token -> token.matches("\\??(\\w+=[!-~]*&)?sig=[!-~]+"))));

    private static final ImmutableMap<String, String> OPTION_NAMES = ImmutableMap.of(
            ENDPOINT,
            AzureOptions.ENDPOINT,
            ACCOUNT,
            AzureOptions.ACCOUNT,
            KEY,
            AzureOptions.KEY,
            SAS_TOKEN,
            AzureOptions.SAS_TOKEN);

    /** Lance's spellings, without the optional "azure_" and "storage_". */
    private static final ImmutableMap<String, String> VENDED_NAMES = ImmutableMap.of(
            "endpoint",
            AzureOptions.ENDPOINT,
            "account_name",
            AzureOptions.ACCOUNT,
            "account_key",
            AzureOptions.KEY,
            "access_key",
            AzureOptions.KEY,
            "sas_key",
            AzureOptions.SAS_TOKEN,
            "sas_token",
            AzureOptions.SAS_TOKEN);

    private AzureProperties() {}

    /** @param complete whether these properties alone must reach the store */
    static void check(Map<String, String> properties, boolean complete) {
        if (properties.containsKey(KEY) && properties.containsKey(SAS_TOKEN)) {
            throw SqlException.generic(
                    "'" + KEY + "' and '" + SAS_TOKEN + "' exclude each other; set one of them to \"\"");
        }
        if (complete
                && !(properties.containsKey(ACCOUNT)
                        && (properties.containsKey(KEY) || properties.containsKey(SAS_TOKEN)))) {
            throw SqlException.generic(
                    "An Azure warehouse needs '" + ACCOUNT + "', and '" + KEY + "' or '" + SAS_TOKEN + "'");
        }
    }

    static Map<String, String> storageOptions(Map<String, String> properties, Map<String, String> vended) {
        Map<String, String> given = new HashMap<>();
        vended.forEach((key, value) -> Optional.ofNullable(
                        VENDED_NAMES.get(key.toLowerCase(Locale.ROOT).replaceFirst("^azure_(storage_)?", "")))
                .ifPresent(option -> given.put(option, value)));
        Map<String, String> options = new HashMap<>();
        OPTION_NAMES.forEach((property, option) ->
                Optional.ofNullable(properties.get(property)).ifPresent(value -> options.put(option, value)));
        if (given.containsKey(AzureOptions.SAS_TOKEN)) {
            options.remove(AzureOptions.KEY);
        }
        options.putAll(given);
        return options;
    }
}
