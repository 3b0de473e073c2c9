package io.squire.be.storage;

import com.google.common.base.CharMatcher;
import com.google.common.net.InetAddresses;
import io.squire.be.error.BackendException;
import io.squire.common.S3Options;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/**
 * How to reach one bucket. Endpoint and region are always stated, and keys unless the location asks for the host's own,
 * so that neither client goes looking for them.
 *
 * @param service the endpoint, without the bucket in its host
 * @param keys empty for the ambient credential chain
 */
record S3Access(
        String bucket,
        URI service,
        String region,
        boolean virtualHosted,
        Optional<AwsCredentials> keys,
        S3Encryption encryption) {
    private static final String DEFAULT_REGION = "us-east-1";
    private static final Pattern REGION_IN_HOST =
            Pattern.compile(".*[.-]([a-z]{2}(?:-[a-z]+)+-\\d+)\\.amazonaws\\.com(?:\\.cn)?");

    /** Takes only the options that it knows, so that a caller cannot steer Lance by others. */
    static S3Access of(String bucket, Map<String, String> options) {
        URI endpoint = endpoint(options.getOrDefault(S3Options.ENDPOINT, ""));
        String host = endpoint.getHost();
        // A bucket's name cannot be put in front of an address, and no certificate fits one with dots.
        boolean virtualHosted =
                !(bucket.contains(".") && endpoint.getScheme().equals("https") && !host.startsWith(bucket + "."))
                        && Boolean.parseBoolean(options.get(S3Options.VIRTUAL_HOSTED))
                        && !InetAddresses.isUriInetAddress(host)
                        && !host.equals("localhost");
        Matcher region = REGION_IN_HOST.matcher(host);
        return new S3Access(
                bucket,
                virtualHosted && host.startsWith(bucket + ".")
                        ? withHost(endpoint, host.substring(bucket.length() + 1))
                        : endpoint,
                options.getOrDefault(S3Options.REGION, region.matches() ? region.group(1) : DEFAULT_REGION),
                virtualHosted,
                keys(options),
                new S3Encryption(options.get(S3Options.ENCRYPTION), options.get(S3Options.KMS_KEY)));
    }

    /** @param environment Lance fills from it whatever is left unset */
    Map<String, String> lanceOptions(Map<String, String> environment) {
        Map<String, String> options = new HashMap<>();
        options.put(
                S3Options.ENDPOINT,
                (virtualHosted ? withHost(service, bucket + "." + service.getHost()) : service).toString());
        if (environment.keySet().stream().anyMatch(S3Options.SERVICE_ENDPOINT::equalsIgnoreCase)) {
            options.put(S3Options.SERVICE_ENDPOINT, options.get(S3Options.ENDPOINT));
        }
        Optional.ofNullable(encryption.method()).ifPresent(method -> options.put(S3Options.ENCRYPTION, method));
        Optional.ofNullable(encryption.kmsKey()).ifPresent(key -> options.put(S3Options.KMS_KEY, key));
        options.put(S3Options.REGION, region);
        options.put(S3Options.VIRTUAL_HOSTED, Boolean.toString(virtualHosted));
        options.put(S3Options.ALLOW_HTTP, Boolean.toString(service.getScheme().equals("http")));
        keys.ifPresent(given -> {
            // For OpenDAL.
            options.put("disable_config_load", "true");
            options.put("disable_ec2_metadata", "true");
            options.put(S3Options.ACCESS_KEY, given.accessKeyId());
            options.put(S3Options.SECRET_KEY, given.secretAccessKey());
            if (given instanceof AwsSessionCredentials session) {
                options.put(S3Options.SESSION_TOKEN, session.sessionToken());
            } else if (environment.containsKey("AWS_SESSION_TOKEN")) {
                options.put(S3Options.SESSION_TOKEN, "");
            }
        });
        return Map.copyOf(options);
    }

    @Override
    public String toString() {
        return bucket + " at " + service;
    }

    private static Optional<AwsCredentials> keys(Map<String, String> options) {
        String access = options.getOrDefault(S3Options.ACCESS_KEY, "");
        String secret = options.getOrDefault(S3Options.SECRET_KEY, "");
        String token = options.getOrDefault(S3Options.SESSION_TOKEN, "");
        if (!access.isEmpty() && !secret.isEmpty()) {
            return Optional.of(
                    token.isEmpty()
                            ? AwsBasicCredentials.create(access, secret)
                            : AwsSessionCredentials.create(access, secret, token));
        }
        if (access.isEmpty() && secret.isEmpty() && Boolean.parseBoolean(options.get(S3Options.AMBIENT))) {
            return Optional.empty();
        }
        throw BackendException.invalid("There are no keys for S3; set s3.access_key and s3.secret_key on the catalog");
    }

    private static URI endpoint(String text) {
        try {
            URI uri = new URI(CharMatcher.is('/').trimTrailingFrom(text.contains("://") ? text : "https://" + text));
            if (uri.getHost() != null
                    && uri.getUserInfo() == null
                    && List.of("http", "https").contains(uri.getScheme())) {
                return uri;
            }
        } catch (URISyntaxException e) {
            // Its message quotes the text, which may hold credentials.
        }
        throw BackendException.invalid(
                "There is no usable endpoint for S3; set s3.endpoint on the catalog to an http or https URL");
    }

    private static URI withHost(URI uri, String host) {
        return URI.create(
                uri.getScheme() + "://" + host + (uri.getPort() < 0 ? "" : ":" + uri.getPort()) + uri.getRawPath());
    }
}
