package io.squire.be;

import com.google.common.io.Closer;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.sun.management.OperatingSystemMXBean;
import io.squire.be.dataset.Datasets;
import io.squire.be.dataset.NativeLibrary;
import io.squire.be.engine.Engine;
import io.squire.be.query.ScanLimits;
import io.squire.be.query.Scans;
import io.squire.be.query.Sources;
import io.squire.be.resident.Residents;
import io.squire.be.service.Activity;
import io.squire.be.service.BackendHandler;
import io.squire.be.service.MutationService;
import io.squire.be.service.RequestRules;
import io.squire.be.service.ThriftServer;
import io.squire.be.worker.WarmUp;
import io.squire.be.worker.WorkerPool;
import io.squire.be.worker.WorkerSettings;
import io.squire.common.DebugPoints;
import io.squire.common.Release;
import io.squire.common.config.Config;
import io.squire.common.secret.ClusterSecret;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TLocation;
import io.squire.thrift.TRefreshRequest;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.lance.JniLoader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running backend. */
public final class Backend implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Backend.class);

    private final Closer parts;
    private final int port;
    private final Runnable drain;

    private Backend(Closer parts, int port, Runnable drain) {
        this.parts = parts;
        this.port = port;
        this.drain = drain;
    }

    /** Starts to serve, or throws with a message for the operator, such as when the port is taken. */
    public static Backend start(Config config, Clock clock) throws IOException {
        Closer parts = Closer.create();
        try {
            return assemble(config, clock, parts);
        } catch (IOException | RuntimeException | Error e) {
            parts.close();
            throw e;
        }
    }

    public int port() {
        return port;
    }

    /** Asks the frontends for no more work, and waits a limited time for what is running. */
    public void drain() {
        drain.run();
    }

    /** Drops all connections and kills the workers. */
    @Override
    public synchronized void close() {
        try {
            parts.close();
        } catch (IOException e) {
            LOG.warn("The backend did not stop cleanly", e);
        }
    }

    private static Backend assemble(Config config, Clock clock, Closer parts) throws IOException {
        WorkDirectory work = parts.register(WorkDirectory.claim(config.get(BeConfig.WORK_DIR)));
        ThriftServer server = parts.register(ThriftServer.bind(
                new InetSocketAddress(config.get(BeConfig.BIND_ADDRESS), config.get(BeConfig.PORT)),
                ClusterSecret.read(config.get(BeConfig.CLUSTER_SECRET))));
        long epoch = work.nextEpoch(clock);
        JniLoader.ensureLoaded();

        int slots = config.get(BeConfig.MAX_CONCURRENCY);
        WorkerSettings settings = new WorkerSettings(
                work.emptyScratch(),
                NativeLibrary.cacheDirectory(),
                config.get(BeConfig.WORKER_MEMORY),
                config.get(BeConfig.WORKER_SILENCE),
                config.get(BeConfig.DEBUG_POINT_DIR).map(Path::toAbsolutePath));
        BufferAllocator allocator = new RootAllocator();
        Datasets datasets = new Datasets(
                allocator,
                clock,
                work.emptyViews(),
                config.get(BeConfig.WARM_DATASETS),
                config.get(BeConfig.INDEX_CACHE));
        parts.register(datasets::close);
        Engine engine = parts.register(new Engine(
                allocator,
                new Engine.Limits(
                        config.get(BeConfig.ENGINE_MEMORY), work.emptySpill(), config.get(BeConfig.ENGINE_SPILL))));
        RequestRules rules = new RequestRules(
                epoch, clock, config.get(BeConfig.MAX_PARTITIONS), config.get(BeConfig.MAX_SUB_VECTORS));
        Residents residents = parts.register(new Residents(
                config.get(BeConfig.RESIDENT_MEMORY)
                        .orElse(((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
                                        .getTotalMemorySize()
                                / 4),
                config.get(BeConfig.RESIDENT_AFTER),
                clock));
        Scans scans = parts.register(new Scans(
                new Sources(datasets, residents, engine, rules::storage),
                clock,
                new ScanLimits(
                        config.get(BeConfig.MAX_OPEN_SCANS),
                        config.get(BeConfig.SCAN_WAIT),
                        config.get(BeConfig.SCAN_IDLE),
                        config.get(BeConfig.SCAN_MEMORY))));
        WorkerPool workers = parts.register(new WorkerPool(settings, slots, config.get(BeConfig.MAX_QUEUED), clock));

        MutationService mutations = new MutationService(rules, workers, clock, DebugPoints.in(settings.debugPoints()));
        Activity activity = new Activity(
                scans::openCount,
                () -> Map.of(
                        "warm_datasets",
                        datasets.warmCount(),
                        "worker_slots",
                        (long) slots,
                        "resident_bytes",
                        residents.bytes(),
                        "cores",
                        (long) Runtime.getRuntime().availableProcessors()));
        BackendHandler handler = new BackendHandler(epoch, slots, rules, datasets, scans, mutations);
        server.serve(activity.around(handler));
        if (settings.debugPoints().isEmpty()) {
            rehearse(handler, settings.scratch());
        }
        // Stops taking requests before the parts behind it go.
        parts.register(server);
        LOG.info("Backend {} listening on port {}, epoch {}", Release.VERSION, server.port(), epoch);
        return new Backend(
                parts, server.port(), () -> activity.drain(config.get(BeConfig.DRAIN_TIMEOUT), server::hasClients));
    }

    /** So that the first statement does not pay for loading code. */
    private static void rehearse(BackendHandler handler, Path scratch) {
        new ThreadFactoryBuilder()
                .setDaemon(true)
                .setNameFormat("warm-up")
                .build()
                .newThread(() -> {
                    String uri = WarmUp.emptyTable(scratch).uri();
                    handler.lance_describe(new TDescribeRequest(new TLocation(uri)).setWith_indexes(true));
                    handler.lance_refresh(new TRefreshRequest(uri));
                })
                .start();
    }
}
