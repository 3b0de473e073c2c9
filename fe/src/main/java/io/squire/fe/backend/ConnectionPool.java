package io.squire.fe.backend;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.pool2.BasePooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.apache.commons.pool2.impl.GenericObjectPool;
import org.apache.commons.pool2.impl.GenericObjectPoolConfig;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The connections to one backend. Thread-safe. */
final class ConnectionPool implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionPool.class);
    /** More than a backend's open and waiting queries, so that those which wait cannot starve those which fetch. */
    private static final int MAX_CONNECTIONS = 1280;

    private static final int MAX_IDLE = 256;
    /** Within this time, nothing on the way forgets an idle connection without closing it. */
    private static final Duration RECENT = Duration.ofSeconds(30);

    private final Dialer dialer;
    private final Set<BackendConnection> open = ConcurrentHashMap.newKeySet();
    private final GenericObjectPool<BackendConnection> pool;

    ConnectionPool(Dialer dialer) {
        this.dialer = dialer;
        GenericObjectPoolConfig<BackendConnection> config = new GenericObjectPoolConfig<>();
        config.setMaxTotal(MAX_CONNECTIONS);
        config.setMaxIdle(MAX_IDLE);

        config.setJmxEnabled(false);
        pool = new GenericObjectPool<>(new Factory(), config);
    }

    /** Proves the connection by a round trip. */
    BackendConnection borrow(Duration wait) throws Exception {
        // Every idle one may be broken, as after a restart of the backend.
        for (int left = pool.getNumIdle(); ; left--) {
            BackendConnection connection = pool.borrowObject(wait);
            try {
                return connection.call(dialer.timeout(), backend -> {
                    backend.ping();
                    return connection;
                });
            } catch (IOException | TException e) {
                // Doris's backend has no such call, and saying so is an answer too.
                if (e instanceof TApplicationException) {
                    return connection;
                }
                giveBack(connection, false);
                if (left == 0) {
                    throw e;
                }
            }
        }
    }

    /** Sends nothing: gives an idle connection that answered a short while ago and is still open. */
    Optional<BackendConnection> borrowIfReady() {
        try {
            BackendConnection connection = pool.getNumIdle() == 0 ? null : pool.borrowObject(Duration.ZERO);
            if (connection == null || connection.isOpenAndAnsweredWithin(RECENT)) {
                return Optional.ofNullable(connection);
            }
            giveBack(connection, true);
        } catch (Exception e) {
            LOG.debug("Another call took the last idle connection to {}", dialer.address(), e);
        }
        return Optional.empty();
    }

    /** Never throws: a problem here must not replace the answer that the connection brought. */
    void giveBack(BackendConnection connection, boolean reusable) {
        try {
            if (reusable) {
                pool.returnObject(connection);
            } else {
                pool.invalidateObject(connection);
            }
        } catch (Exception e) {
            // The pool tries to replace an invalid connection, which fails if the backend is gone.
            LOG.debug("Could not give back a connection to {}", dialer.address(), e);
            connection.close();
        }
    }

    /** Breaks every connection, borrowed or not. */
    void disconnect() {
        open.forEach(BackendConnection::close);

        pool.clear();
    }

    @Override
    public void close() {
        disconnect();
        pool.close();
    }

    private final class Factory extends BasePooledObjectFactory<BackendConnection> {
        @Override
        public BackendConnection create() throws IOException, TException {
            BackendConnection connection = dialer.open();
            open.add(connection);
            return connection;
        }

        @Override
        public PooledObject<BackendConnection> wrap(BackendConnection connection) {
            return new DefaultPooledObject<>(connection);
        }

        @Override
        public void destroyObject(PooledObject<BackendConnection> pooled) {
            open.remove(pooled.getObject());
            pooled.getObject().close();
        }
    }
}
