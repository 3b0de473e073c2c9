package io.squire.fe.state;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import io.squire.fe.error.SqlException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Locale;

/**
 * What checks a password: its double hash for each login method, in hexadecimal, or nothing for no password. The
 * protocol leaves no room for a salt.
 */
public record Password(String sha256, String sha1) {
    public static final Password NONE = new Password("", "");
    private static final int MAX_BYTES = 256;

    public static Password of(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        if (bytes.length > MAX_BYTES) {
            throw SqlException.generic("A password has at most " + MAX_BYTES + " bytes; choose a shorter one");
        }
        return text.isEmpty()
                ? NONE
                : new Password(twice(Method.CACHING_SHA2_PASSWORD, bytes), twice(Method.MYSQL_NATIVE_PASSWORD, bytes));
    }

    /** What a client of the newer method would send, for a login that came with the password itself. */
    public static byte[] proof(String text, byte[] nonce) {
        if (text.isEmpty()) {
            return new byte[0];
        }
        Method method = Method.CACHING_SHA2_PASSWORD;
        byte[] once = hash(method, text.getBytes(StandardCharsets.UTF_8));
        return masked(once, hash(method, Bytes.concat(hash(method, once), nonce)));
    }

    /** The proof is the password's hash, masked by a hash of the nonce and of what is stored here. */
    public boolean provenBy(Method method, byte[] nonce, byte[] proof) {
        boolean sha2 = method == Method.CACHING_SHA2_PASSWORD;
        byte[] stored = HexFormat.of().parseHex(sha2 ? sha256 : sha1);
        if (stored.length == 0 || proof.length != stored.length) {
            return proof.length == stored.length;
        }
        byte[] once = masked(proof, hash(method, sha2 ? Bytes.concat(stored, nonce) : Bytes.concat(nonce, stored)));
        return MessageDigest.isEqual(hash(method, once), stored);
    }

    private static byte[] masked(byte[] bytes, byte[] mask) {
        byte[] result = bytes.clone();
        for (int i = 0; i < result.length; i++) {
            result[i] ^= mask[i];
        }
        return result;
    }

    @Override
    public String toString() {
        return equals(NONE) ? "none" : "set";
    }

    private static String twice(Method method, byte[] password) {
        return HexFormat.of().formatHex(hash(method, hash(method, password)));
    }

    @SuppressWarnings("deprecation") // The older method is defined on SHA-1.
    private static byte[] hash(Method method, byte[] bytes) {
        HashFunction function = method == Method.CACHING_SHA2_PASSWORD ? Hashing.sha256() : Hashing.sha1();
        return function.hashBytes(bytes).asBytes();
    }

    /** The ways in which a client scrambles its password with the nonce. */
    public enum Method {
        CACHING_SHA2_PASSWORD,
        MYSQL_NATIVE_PASSWORD;

        public String plugin() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
