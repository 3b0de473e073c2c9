package io.squire.be.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.squire.common.AzureOptions;
import io.squire.common.S3Options;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Lance and the SDK are told. No request is sent. */
class S3AccessTest {
    @ParameterizedTest
    @CsvSource({
        "s3.eu-west-1.amazonaws.com, true, https://s3.eu-west-1.amazonaws.com, https://lake.s3.eu-west-1.amazonaws.com, eu-west-1",
        "https://lake.store.example/, true, https://store.example, https://lake.store.example, us-east-1",
        "http://lake.store.example:9000, false, http://lake.store.example:9000, http://lake.store.example:9000, us-east-1",
        "http://127.0.0.1:9000, true, http://127.0.0.1:9000, http://127.0.0.1:9000, us-east-1"
    })
    void theBucketIsNamedExactlyOnce(String endpoint, String virtual, String forSdk, String forLance, String region) {
        S3Access access = S3Access.of(
                "lake",
                Map.of(
                        S3Options.ENDPOINT,
                        endpoint,
                        S3Options.VIRTUAL_HOSTED,
                        virtual,
                        S3Options.ACCESS_KEY,
                        "a",
                        S3Options.SECRET_KEY,
                        "s",
                        "proxy_url",
                        "x"));

        assertThat(access.service()).hasToString(forSdk);
        assertThat(access.lanceOptions(Map.of()))
                .containsEntry(S3Options.ENDPOINT, forLance)
                .containsEntry(S3Options.REGION, region)
                .containsEntry(S3Options.VIRTUAL_HOSTED, Boolean.toString(!forSdk.equals(forLance)))
                .doesNotContainKeys("proxy_url", S3Options.SESSION_TOKEN);
    }

    @Test
    void noCertificateFitsABucketWithDotsInTheHost() {
        S3Access access = S3Access.of(
                "my.lake",
                Map.of(
                        S3Options.ENDPOINT,
                        "s3.amazonaws.com",
                        S3Options.VIRTUAL_HOSTED,
                        "true",
                        S3Options.AMBIENT,
                        "true"));

        assertThat(access.virtualHosted()).isFalse();
        assertThat(access.lanceOptions(Map.of()))
                .containsEntry(S3Options.ENDPOINT, "https://s3.amazonaws.com")
                .containsEntry(S3Options.VIRTUAL_HOSTED, "false");
    }

    @Test
    void theEnvironmentCannotReplaceAnAzureSignature() {
        AzureAccess access =
                AzureAccess.of("lake", Map.of(AzureOptions.ACCOUNT, "acme", AzureOptions.SAS_TOKEN, "?sig=x"));

        assertThat(access.lanceOptions(Map.of()))
                .containsEntry(AzureOptions.SAS_TOKEN, "sig=x")
                .containsEntry(AzureOptions.ENDPOINT, "https://acme.blob.core.windows.net");
        assertThatThrownBy(() -> access.lanceOptions(Map.of("AZURE_STORAGE_ACCOUNT_KEY", "k")))
                .hasMessageContaining("without that variable");
    }

    @Test
    void aLocationWithoutEndpointOrKeysIsRefused() {
        assertThatThrownBy(() -> S3Access.of("lake", Map.of(S3Options.AMBIENT, "true")))
                .hasMessageContaining("s3.endpoint");
        assertThatThrownBy(() -> S3Access.of("lake", Map.of(S3Options.ENDPOINT, "http://127.0.0.1:1")))
                .hasMessageContaining("no keys");
    }
}
