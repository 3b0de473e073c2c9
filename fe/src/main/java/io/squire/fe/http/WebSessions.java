package io.squire.fe.http;

import io.squire.fe.audit.QueryRecord;
import io.squire.fe.error.SqlException;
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

    /** The request counts as one of the user's connections, and is refused if there are too many. */
    public ClientSession open(Account user, InetAddress address) {
        ClientSession session = sessions.open(new ClientSession.Client(
                lastId.incrementAndGet(),
                user.name(),
                user.id(),
                QueryRecord.Protocol.HTTP,
                address.getHostAddress(),
                false,
                () -> {}));
        try {
            session.admit();
            return session;
        } catch (SqlException e) {
            session.close();
            throw e;
        }
    }
}
