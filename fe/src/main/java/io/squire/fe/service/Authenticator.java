package io.squire.fe.service;

import io.squire.fe.error.SqlException;
import io.squire.fe.state.Password;
import java.net.InetAddress;

/** Decides who may log in.  */
@FunctionalInterface
public interface Authenticator {

    /** The proof is empty if the client has no password. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or kept.
    record Attempt(String user, InetAddress address, Password.Method method, byte[] nonce, byte[] proof) {}

    /** Called before each login, and may block while users changed elsewhere arrive. */
    default void catchUp() {}

    /** Gives the id of the user's account, or throws {@link SqlException} to refuse the login. */
    long authenticate(Attempt attempt);
}
