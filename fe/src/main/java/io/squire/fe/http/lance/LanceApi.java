package io.squire.fe.http.lance;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import io.squire.fe.audit.Caller;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.http.Exchange;
import io.squire.fe.http.WebSessions;
import io.squire.fe.job.Services;
import io.squire.fe.service.Authenticator;
import io.squire.fe.session.ClientSession;
import io.squire.fe.state.Account;
import io.squire.fe.state.Catalog;
import io.squire.fe.state.Scope;
import io.squire.fe.time.Budget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The protocol of LanceDB's remote clients and of Lance's REST namespaces. A request runs as statements of its key's user. Thread-safe. */
public final class LanceApi implements Exchange.Handler {
    private static final Logger LOG = LoggerFactory.getLogger(LanceApi.class);
    private static final String ROOT = "/v1/";
    private static final int MAX_REQUESTS = 256;
    private static final int MAX_BODY_BYTES = 4 << 20;
    private static final int MAX_SKIPPED_BYTES = 64 << 20;

    /** From this version on, a client sends structured text queries. */
    private static final String PROTOCOL = "0.3.0";

    private final Semaphore room = new Semaphore(MAX_REQUESTS);
    private final Services services;
    private final Authenticator logins;
    private final WebSessions sessions;
    private final ImmutableMap<String, Route> routes;

    @FunctionalInterface
    interface Route {
        void serve(ApiRequest call) throws IOException;
    }

    public LanceApi(Services services, Authenticator logins, WebSessions sessions) {
        this.services = services;
        this.logins = logins;
        this.sessions = sessions;
        this.routes = ImmutableMap.<String, Route>builder()
                .putAll(Browsing.routes())
                .putAll(new Reads().routes())
                .putAll(RowWrites.routes())
                .putAll(TableWrites.routes())
                .putAll(new Indexes(services).routes())
                .buildOrThrow();
    }

    @Override
    public boolean serves(String path) {
        return path.startsWith(ROOT);
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        exchange.setHeader("phalanx-version", PROTOCOL);
        if (!room.tryAcquire()) {
            Refusal.busy(MAX_REQUESTS).send(exchange);
            return;
        }
        try {
            serve(exchange);
        } catch (Refusal e) {
            refuse(e, exchange);
        } catch (SqlException e) {
            refuse(Refusal.of(e), exchange);
        } catch (UncheckedIOException e) {
            throw e;
        } catch (RuntimeException e) {
            LOG.error("A request failed unexpectedly", e);
            Refusal.internal().send(exchange);
        } finally {
            room.release();
        }
    }

    private static void refuse(Refusal refusal, Exchange exchange) throws IOException {
        if (refusal.followsLogin()) {
            exchange.skipBody(MAX_SKIPPED_BYTES);
        }
        refusal.send(exchange);
    }

    private void serve(Exchange exchange) throws IOException {
        Account user = user(exchange);
        Address address = Address.of(exchange.path().substring(ROOT.length()));
        Route route = routes.get(address.route());
        if (route == null) {
            throw Refusal.unsupported("Squire does not serve this route; connect to the table's storage for it");
        }
        if (!exchange.method().equals("POST")
                && !(exchange.method().equals("GET")
                        && !Indexes.changes(address.route())
                        && !RowWrites.routes().containsKey(address.route())
                        && !TableWrites.routes().containsKey(address.route()))) {
            throw Refusal.unsupported("Send a POST");
        }
        JsonNode body = RowWrites.takesArrow(address.route()) ? ApiRequest.object() : exchange.body(MAX_BODY_BYTES);
        ClientSession session = sessions.open(user, exchange.address());
        try {
            route.serve(new ApiRequest(exchange, address, new Fields(body), user, catalog(exchange, user), session));
        } catch (Refusal e) {
            session.noteFailure(address.label(), e.error());
            throw e;
        } catch (SqlException e) {
            session.noteFailure(address.label(), e.code());
            throw e;
        } finally {
            session.close();
        }
    }

    private Account user(Exchange exchange) {
        exchange.requirePrivacy(services.config());
        String key = exchange.header("x-api-key").isEmpty() ? exchange.bearerToken() : exchange.header("x-api-key");
        logins.catchUp();
        return services.state().users().holderOf(key).orElseThrow(() -> {
            services.audit().unknownKey(exchange.address().getHostAddress());
            return new SqlException(
                    ErrorCode.ACCESS_DENIED,
                    "The API key is missing, unknown or dropped; make one with CREATE API KEY name FOR user");
        });
    }

    /** Without the header, the one in which a SQL session would start. */
    private Catalog catalog(Exchange exchange, Account user) {
        String name = exchange.header("x-lancedb-database");
        List<Catalog> seen = services.state().catalogs().list().stream()
                .filter(catalog -> user.sees(Scope.of(catalog.name())))
                .toList();
        String wanted = !name.isEmpty() ? name : seen.size() == 1 ? seen.get(0).name() : "lance";
        try {
            user.requireSight(Scope.of(wanted));
        } catch (SqlException denial) {
            services.audit()
                    .denied(new Caller(user.name(), 0, Budget.start(services.clock(), Duration.ZERO)), "Use", denial);
            throw denial;
        }
        return services.state().catalogs().get(wanted);
    }
}
