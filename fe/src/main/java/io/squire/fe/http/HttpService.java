package io.squire.fe.http;

import com.google.common.base.Throwables;
import io.squire.common.Messages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.DetectorConnectionFactory;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** The frontend's HTTP port. With a certificate it speaks both TLS and plain HTTP, which health checks use. */
public final class HttpService implements AutoCloseable {
    /** More than the handlers take together, so that health checks are answered beside slow requests. */
    private static final int MAX_THREADS = 320;

    private static final int HEADER_BYTES = 16 << 10;
    private static final Duration IDLE = Duration.ofSeconds(60);

    private final Server server;
    private final ServerConnector connector;

    private HttpService(Server server, ServerConnector connector) {
        this.server = server;
        this.connector = connector;
    }

    /** A request goes to the first handler that serves its path. */
    public static HttpService start(
            InetSocketAddress address, int maxConnections, Optional<SSLContext> tls, List<Exchange.Handler> handlers)
            throws IOException {
        QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS, 4);
        threads.setName("http");
        threads.setDaemon(true);
        threads.setStopTimeout(0);
        Server server = new Server(threads);
        ServerConnector connector = new ServerConnector(server, 1, 1, protocols(tls));
        connector.setHost(address.getAddress().getHostAddress());
        connector.setPort(address.getPort());
        connector.setIdleTimeout(IDLE.toMillis());
        server.addConnector(connector);
        server.addBean(new NetworkConnectionLimit(maxConnections, connector));
        server.setHandler(new Dispatcher(handlers));
        // Jetty's own page would quote the request.
        server.setErrorHandler((request, response, done) -> {
            Content.Sink.write(response, true, HttpStatus.getMessage(response.getStatus()) + "\n", done);
            return true;
        });
        HttpService service = new HttpService(server, connector);
        try {
            server.start();
        } catch (Exception e) {
            service.close();
            throw new IOException(Messages.of(Throwables.getRootCause(e)), e);
        }
        return service;
    }

    public int port() {
        return connector.getLocalPort();
    }

    @Override
    public void close() {
        LifeCycle.stop(server);
    }

    private static ConnectionFactory[] protocols(Optional<SSLContext> tls) {
        HttpConfiguration settings = new HttpConfiguration();
        settings.setSendServerVersion(false);
        settings.setRequestHeaderSize(HEADER_BYTES);
        // Handlers cut a path at its slashes before they decode it, so a name may hold any character.
        settings.setUriCompliance(UriCompliance.DEFAULT.with(
                "names",
                UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING,
                UriCompliance.Violation.AMBIGUOUS_PATH_SEPARATOR,
                UriCompliance.Violation.SUSPICIOUS_PATH_CHARACTERS));
        HttpConnectionFactory http = new HttpConnectionFactory(settings);
        if (tls.isEmpty()) {
            return new ConnectionFactory[] {http};
        }
        // Clients may send a Host of their own making.
        settings.addCustomizer(new SecureRequestCustomizer(false));
        SslContextFactory.Server context = new SslContextFactory.Server();
        context.setSslContext(tls.get());
        context.setIncludeProtocols("TLSv1.3", "TLSv1.2");
        return new ConnectionFactory[] {
            new DetectorConnectionFactory(new SslConnectionFactory(context, http.getProtocol())), http
        };
    }

    private static final class Dispatcher extends Handler.Abstract {
        private final List<Exchange.Handler> handlers;

        Dispatcher(List<Exchange.Handler> handlers) {
            this.handlers = handlers;
        }

        @Override
        public boolean handle(Request request, Response response, Callback done) {
            // A statement has its own deadline. Only a read or a write may idle out.
            request.addIdleTimeoutListener(timeout -> false);
            Exchange exchange = new Exchange(request, response);
            Exchange.Handler handler = handlers.stream()
                    .filter(candidate -> candidate.serves(exchange.path()))
                    .findFirst()
                    .orElseThrow();
            exchange.readAhead(
                    handler.bytesToReadAhead(), Callback.from(() -> serve(handler, exchange, done), done::failed));
            return true;
        }

        private static void serve(Exchange.Handler handler, Exchange exchange, Callback done) {
            try {
                handler.handle(exchange);
                done.completeWith(exchange.sent());
            } catch (IOException | UncheckedIOException e) {
                done.failed(new EofException(e));
            } catch (RuntimeException e) {
                done.failed(e);
            }
        }
    }
}
