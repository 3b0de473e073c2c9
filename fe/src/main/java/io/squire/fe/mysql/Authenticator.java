package io.squire.fe.mysql;

import io.squire.fe.error.SqlException;
import java.net.InetAddress;
import java.util.Locale;

/** Decides who may log in.  */
@FunctionalInterface
public interface Authenticator {

    /** The ways in which a client scrambles its password with the nonce. */
    enum Method {
        CACHING_SHA2_PASSWORD,
        MYSQL_NATIVE_PASSWORD;

        String plugin() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The proof is empty if the client has no password. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or kept.
    record Attempt(String user, InetAddress address, Method method, byte[] nonce, byte[] proof) {}

    /** Called before each login, and may block while users changed elsewhere arrive. */
    default void refresh() {}

    /** Gives the id of the user's account, or throws {@link SqlException} to refuse the login. */
    long authenticate(Attempt attempt);
}
