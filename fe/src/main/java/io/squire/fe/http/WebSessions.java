package io.squire.fe.http;

import io.squire.fe.session.ClientSession;
import io.squire.fe.state.Account;
import java.net.InetAddress;
import java.util.concurrent.atomic.AtomicLong;

/** Gives each request a short session of its own. Thread-safe. */
public final class WebSessions {
    private final ClientSession.Factory sessions;

    /** Above the ids of the MySQL protocol, which have 32 bits. */
    private final AtomicLong lastId = new AtomicLong(1L << Integer.SIZE);

    public WebSessions(ClientSession.Factory sessions) {
        this.sessions = sessions;
    }

    public ClientSession open(Account user, InetAddress address) {
        return sessions.open(new ClientSession.Client(
                lastId.incrementAndGet(), user.name(), user.id(), address.getHostAddress(), false, () -> {}));
    }
}
