package io.squire.fe.session;

import io.squire.fe.FeCore;
import io.squire.fe.mysql.ClientSession;
import io.squire.fe.query.Queries;
import java.time.Clock;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;

/** All sessions of a frontend, and the executors that they share. Thread-safe. */
public final class Sessions implements ClientSession.Factory {
    private final FeCore core;
    private final Clock clock;
    private final Map<Long, Session> open = new ConcurrentSkipListMap<>();
    private final BrowseExecutor browser;
    private final Handlers handlers;

    public Sessions(FeCore core, Supplier<FrontendInfo> self, Clock clock) {
        this.core = core;
        this.clock = clock;
        this.browser = new BrowseExecutor(core.catalogs(), core.metadata());
        this.handlers = new Handlers(List.of(
                browser,
                new CatalogExecutor(core.catalogs()),
                new IndexExecutor(core.indexes(), core.metadata()),
                new JobExecutor(core.jobs(), core.catalogs()),
                new AdminExecutor(core, self),
                new ProcessExecutor(Collections.unmodifiableMap(open), clock),
                new VariableExecutor(),
                new QueryExecutor(new Queries(core, clock))));
    }

    @Override
    public ClientSession open(ClientSession.Client client) {
        SessionState state = new SessionState(client, core.catalogs(), clock);
        state.findHome();
        Session session = new Session(client, this, state, clock);
        open.put(client.id(), session);
        return session;
    }

    Handlers handlers() {
        return handlers;
    }

    BrowseExecutor browser() {
        return browser;
    }

    void forgetIfDone(Session session) {
        if (session.isDone()) {
            open.remove(session.client().id());
        }
    }
}
