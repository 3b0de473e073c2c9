package io.squire.fe.mysql;

import java.util.Locale;

/** Decides who may log in. Must not block. */
@FunctionalInterface
public interface Authenticator {
    /** The one account there is. */
    Authenticator ROOT_WITHOUT_PASSWORD = (user, method, nonce, proof) -> user.equals("root") && proof.length == 0;

    /** The ways in which a client scrambles its password with the nonce. */
    enum Method {
        CACHING_SHA2_PASSWORD,
        MYSQL_NATIVE_PASSWORD;

        String plugin() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The proof is empty if the client has no password. */
    boolean accepts(String user, Method method, byte[] nonce, byte[] proof);
}
