package io.squire.fe.http;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.service.Authenticator;
import io.squire.fe.state.Account;
import io.squire.fe.state.Password;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;

/** Who is logged in to this frontend's console. Refusals throw {@link SqlException}. Thread-safe. */
public final class Visitors {
    private static final int MAX_VISITORS = 10_000;
    private static final int TOKEN_BYTES = 32;
    private static final Duration STAY = Duration.ofHours(12);
    private static final Pattern ADDRESS = Pattern.compile("(?i)(localhost|[\\d.]+|\\[[\\da-f:.]+])(:\\d+)?");

    private final SecureRandom random = new SecureRandom();
    private final Cache<String, Visit> visits =
            CacheBuilder.newBuilder().maximumSize(MAX_VISITORS).build();
    private final Authenticator logins;
    private final Services services;

    private record Visit(Account account, long endsMs) {}

    public Visitors(Authenticator logins, Services services) {
        this.logins = logins;
        this.services = services;
    }

    /** Gives a token. The host is the one that the browser asked for. */
    String logIn(String user, String password, InetAddress address, String host) {

        // Any site can point a name of its own at loopback, and so reach this port from a user's browser.
        if ((password.isEmpty() || services.config().get(FeConfig.SKIP_LOCAL_ROOT_AUTH))
                && !ADDRESS.matcher(host).matches()) {
            throw new SqlException(
                    ErrorCode.ACCESS_DENIED,
                    "A login that needs no password works only at localhost or an IP address; open the console there");
        }
        logins.catchUp();
        byte[] nonce = randomBytes();
        long id = logins.authenticate(new Authenticator.Attempt(
                user, address, Password.Method.CACHING_SHA2_PASSWORD, nonce, Password.proof(password, nonce)));
        Account account = services.state()
                .users()
                .find(user)
                .filter(found -> found.id() == id)
                .orElseThrow(Visitors::loggedOut);
        String token = HexFormat.of().formatHex(randomBytes());
        visits.put(token, new Visit(account, services.clock().millis() + STAY.toMillis()));
        return token;
    }

    void logOut(String token) {
        visits.invalidate(token);
    }

    /** A new password ends a visit, as does dropping the user. */
    Account holderOf(String token) {
        return Optional.ofNullable(visits.getIfPresent(token))
                .filter(visit -> visit.endsMs() > services.clock().millis())
                .map(Visit::account)
                .flatMap(then -> services.state()
                        .users()
                        .find(then.name())
                        .filter(now -> now.id() == then.id() && now.password().equals(then.password())))
                .orElseThrow(Visitors::loggedOut);
    }

    private byte[] randomBytes() {
        byte[] bytes = new byte[TOKEN_BYTES];
        random.nextBytes(bytes);
        return bytes;
    }

    private static SqlException loggedOut() {
        return new SqlException(ErrorCode.ACCESS_DENIED, "You are not logged in, or no longer; log in");
    }
}
