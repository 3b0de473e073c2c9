package io.squire.fe.state;

import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;

/**
 * A key for the HTTP port, as journalled. It has its user's privileges.
 *
 * @param hash the SHA-256 of the key, which is random and so needs no salt
 */
public record ApiKey(String name, String user, String hash, long createMs) {
    public static String hashOf(String key) {
        return Hashing.sha256().hashString(key, StandardCharsets.UTF_8).toString();
    }

    @Override
    public String toString() {
        return name;
    }
}
