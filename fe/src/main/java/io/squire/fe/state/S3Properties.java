package io.squire.fe.state;

import com.google.common.collect.ImmutableMap;
import io.squire.common.S3Options;
import io.squire.common.config.ValueType;
import io.squire.fe.error.SqlException;
import java.net.URI;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The S3 properties of a catalog, under Doris's names. */
final class S3Properties {
    static final String ENDPOINT = "s3.endpoint";
    static final String ACCESS_KEY = "s3.access_key";
    static final String SECRET_KEY = "s3.secret_key";
    static final String SESSION_TOKEN = "s3.session_token";
    private static final String REGION = "s3.region";
    private static final String PROVIDER = "s3.credentials_provider_type";
    private static final String ENCRYPTION = "s3.server_side_encryption";
    private static final String KMS_KEY = "s3.sse_kms_key_id";
    private static final String PATH_STYLE = "use_path_style";

    /** What a request's header can carry. */
    static final ValueType<String> HEADER_TEXT =
            new ValueType<>("printable ASCII", text -> Optional.of(text).filter(value -> value.matches("[ -~]+")));

    static final ValueType<URI> URL = new ValueType<>(
            "an http or https URL without user, query or fragment",
            text -> HttpUrls.parse(text.contains("://") ? text : "https://" + text));

    static final ImmutableMap<String, ValueType<?>> KNOWN = ImmutableMap.of(
            ENDPOINT,
            URL,
            REGION,
            new ValueType<String>(
                    "a region such as us-east-1",
                    text -> Optional.of(text).filter(name -> name.matches("[\\w-]{1,64}"))),
            ACCESS_KEY,
            HEADER_TEXT,
            SECRET_KEY,
            HEADER_TEXT,
            SESSION_TOKEN,
            HEADER_TEXT,
            PROVIDER,
            ValueType.oneOf("DEFAULT"),
            PATH_STYLE,
            ValueType.bool(),
            ENCRYPTION,
            new ValueType<String>(
                    "AES256, aws:kms or aws:kms:dsse",
                    text -> Optional.of(text).filter(method -> method.matches("AES256|aws:kms(:dsse)?"))),
            KMS_KEY,
            HEADER_TEXT,
            "fs.s3.support",
            ValueType.bool());

    private static final ImmutableMap<String, String> OPTION_NAMES = ImmutableMap.of(
            ENDPOINT,
            S3Options.ENDPOINT,
            REGION,
            S3Options.REGION,
            ACCESS_KEY,
            S3Options.ACCESS_KEY,
            SECRET_KEY,
            S3Options.SECRET_KEY,
            SESSION_TOKEN,
            S3Options.SESSION_TOKEN,
            ENCRYPTION,
            S3Options.ENCRYPTION,
            KMS_KEY,
            S3Options.KMS_KEY);

    /** Lance's other spellings, without the optional "aws_". */
    private static final ImmutableMap<String, String> VENDED_NAMES = ImmutableMap.of(
            "endpoint", S3Options.ENDPOINT,
            "endpoint_url", S3Options.ENDPOINT,
            "region", S3Options.REGION,
            "access_key_id", S3Options.ACCESS_KEY,
            "secret_access_key", S3Options.SECRET_KEY,
            "session_token", S3Options.SESSION_TOKEN,
            "token", S3Options.SESSION_TOKEN,
            "virtual_hosted_style_request", S3Options.VIRTUAL_HOSTED);

    private S3Properties() {}

    /** @param complete whether these properties alone must reach the store */
    static void check(Map<String, String> properties, boolean complete) {
        boolean keys = properties.containsKey(ACCESS_KEY);
        if (complete && !properties.containsKey(ENDPOINT)) {
            throw SqlException.generic(
                    "An S3 warehouse needs the property 's3.endpoint', such as https://s3.us-east-1.amazonaws.com");
        }
        if (keys != properties.containsKey(SECRET_KEY) || (!keys && properties.containsKey(SESSION_TOKEN))) {
            throw SqlException.generic(
                    "Give both 's3.access_key' and 's3.secret_key', and 's3.session_token' only with them");
        }
        if (keys && properties.containsKey(PROVIDER)) {
            throw SqlException.generic("Keys and '" + PROVIDER + "' exclude each other; set one of them to \"\"");
        }
        if (complete && !keys && !properties.containsKey(PROVIDER)) {
            throw SqlException.generic("An S3 warehouse needs 's3.access_key' and 's3.secret_key', or \"" + PROVIDER
                    + "\"=\"DEFAULT\" for the credentials of the backends' hosts");
        }
    }

    static Map<String, String> storageOptions(Map<String, String> properties, Map<String, String> vended) {
        Map<String, String> given = new HashMap<>();
        vended.forEach((key, value) -> Optional.ofNullable(
                        VENDED_NAMES.get(key.toLowerCase(Locale.ROOT).replaceFirst("^aws_", "")))
                .ifPresent(option -> given.put(option, value)));
        Map<String, String> options = storageOptions(properties);
        if (given.containsKey(S3Options.ACCESS_KEY)) {
            options.remove(S3Options.SESSION_TOKEN);
        }
        // The service means its endpoint as Lance would read it.
        if (given.containsKey(S3Options.ENDPOINT) && !properties.containsKey(PATH_STYLE)) {
            options.remove(S3Options.VIRTUAL_HOSTED);
        }
        options.putAll(given);
        return options;
    }

    private static Map<String, String> storageOptions(Map<String, String> properties) {
        Map<String, String> options = new HashMap<>();
        OPTION_NAMES.forEach((property, option) ->
                Optional.ofNullable(properties.get(property)).ifPresent(value -> options.put(option, value)));
        options.put(S3Options.VIRTUAL_HOSTED, Boolean.toString(!Boolean.parseBoolean(properties.get(PATH_STYLE))));
        options.put(S3Options.AMBIENT, Boolean.toString(properties.containsKey(PROVIDER)));
        return options;
    }
}
