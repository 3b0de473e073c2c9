package io.squire.fe.state;

import com.google.common.base.CharMatcher;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;

/** Addresses of services. They can be shown, since the parts in which people put secrets are refused. */
final class HttpUrls {
    private HttpUrls() {}

    /** Without a final slash. */
    static Optional<URI> parse(String text) {
        try {
            return Optional.of(new URI(CharMatcher.is('/').trimTrailingFrom(text)))
                    .filter(uri -> ("http".equals(uri.getScheme()) || "https".equals(uri.getScheme()))
                            && uri.getHost() != null
                            && uri.getPort() <= 65_535
                            && uri.getRawUserInfo() == null
                            && uri.getRawQuery() == null
                            && uri.getRawFragment() == null);
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }
}
