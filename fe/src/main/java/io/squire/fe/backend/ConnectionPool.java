package io.squire.fe.backend;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingDeque;
import org.apache.commons.pool2.BasePooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.apache.commons.pool2.impl.GenericObjectPool;
import org.apache.commons.pool2.impl.GenericObjectPoolConfig;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The connections to one backend. Each is checked when it is borrowed. Thread-safe. */
final class ConnectionPool implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionPool.class);
    /** More than a backend's open and waiting queries, so that those which wait cannot starve those which fetch. */
    private static final int MAX_CONNECTIONS = 1280;

    private static final int MAX_IDLE = 32;
    private static final int MAX_READY = 256;
    /** Within this time, nothing on the way forgets an idle connection without closing it. */
    private static final Duration RECENT = Duration.ofSeconds(30);

    private final Dialer dialer;
    private final Set<BackendConnection> open = ConcurrentHashMap.newKeySet();
    private final GenericObjectPool<BackendConnection> pool;
    /** Borrowed from the pool, and kept here between reads, since the pool has no way to borrow without connecting. */
    private final BlockingDeque<BackendConnection> ready = new LinkedBlockingDeque<>(MAX_READY);

    ConnectionPool(Dialer dialer) {
        this.dialer = dialer;
        GenericObjectPoolConfig<BackendConnection> config = new GenericObjectPoolConfig<>();
        config.setMaxTotal(MAX_CONNECTIONS);
        config.setMaxIdle(MAX_IDLE);

        config.setTestOnBorrow(true);
        config.setJmxEnabled(false);
        pool = new GenericObjectPool<>(new Factory(), config);
    }

    /** Proves the connection by a round trip. */
    BackendConnection borrow(Duration wait) throws Exception {
        BackendConnection spare = ready.pollFirst();
        if (spare != null) {
            release(spare, true);
        }
        return pool.borrowObject(wait);
    }

    /** Never waits, and sends nothing: gives a connection that answered a short while ago and is still open. */
    Optional<BackendConnection> borrowIfReady() {
        BackendConnection connection = ready.pollFirst();
        if (connection == null || connection.isOpenAndAnsweredWithin(RECENT)) {
            return Optional.ofNullable(connection);
        }
        release(connection, true);
        return Optional.empty();
    }

    /** Never throws: a problem here must not replace the answer that the connection brought. */
    void giveBack(BackendConnection connection, boolean reusable) {
        if (!reusable || pool.getNumWaiters() > 0 || !ready.offerFirst(connection)) {
            release(connection, reusable);
        }
    }

    private void release(BackendConnection connection, boolean reusable) {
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
        for (BackendConnection spare = ready.poll(); spare != null; spare = ready.poll()) {
            release(spare, true);
        }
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
        public boolean validateObject(PooledObject<BackendConnection> pooled) {
            try {
                return pooled.getObject().call(dialer.timeout(), backend -> {
                    backend.ping();
                    return true;
                });
            } catch (TApplicationException e) {
                return e.getType() == TApplicationException.UNKNOWN_METHOD;
            } catch (IOException | TException e) {
                return false;
            }
        }

        @Override
        public void destroyObject(PooledObject<BackendConnection> pooled) {
            open.remove(pooled.getObject());
            pooled.getObject().close();
        }
    }
}
