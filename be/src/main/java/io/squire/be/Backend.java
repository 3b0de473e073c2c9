package io.squire.be;

import com.google.common.io.Closer;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.squire.be.engine.Engine;
import io.squire.be.exec.MemoryPool;
import io.squire.be.guard.CrashLog;
import io.squire.be.guard.MemoryWatch;
import io.squire.be.guard.ProcessMemory;
import io.squire.be.lance.Datasets;
import io.squire.be.lance.NativeLibrary;
import io.squire.be.query.ScanLimits;
import io.squire.be.query.Scans;
import io.squire.be.query.Sources;
import io.squire.be.resident.Residents;
import io.squire.be.resident.SegmentCache;
import io.squire.be.rows.Spool;
import io.squire.be.service.Activity;
import io.squire.be.service.BackendHandler;
import io.squire.be.service.MutationService;
import io.squire.be.service.Quarantine;
import io.squire.be.service.RequestRules;
import io.squire.be.service.ThriftServer;
import io.squire.be.train.KernelJvm;
import io.squire.be.worker.SearchWarmUp;
import io.squire.be.worker.WorkerPool;
import io.squire.be.worker.WorkerSettings;
import io.squire.be.write.WriteServices;
import io.squire.be.write.Writes;
import io.squire.common.DebugPoints;
import io.squire.common.Messages;
import io.squire.common.Release;
import io.squire.common.config.Config;
import io.squire.common.secret.ClusterSecret;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.thrift.TException;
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

        MemoryBudget budget = MemoryBudget.of(config);
        int slots = budget.workers();
        WorkerSettings settings = new WorkerSettings(
                work.emptyScratch(),
                NativeLibrary.cacheDirectory(),
                budget.worker(),
                config.get(BeConfig.WORKER_SILENCE),
                config.get(BeConfig.DEBUG_POINT_DIR).map(Path::toAbsolutePath));
        WorkerPool workers = parts.register(new WorkerPool(settings, slots, config.get(BeConfig.MAX_QUEUED), clock));
        MemoryWatch memory = parts.register(new MemoryWatch(
                budget.total(),
                () -> ProcessMemory.resident(ProcessHandle.current().pid()) + workers.residentBytes()));
        CrashLog crashLog = work.crashLog();
        BufferAllocator allocator = new RootAllocator();
        Datasets datasets = new Datasets(
                allocator, clock, work.emptyViews(), config.get(BeConfig.WARM_DATASETS), budget.indexCache());
        parts.register(datasets::close);
        Engine engine = parts.register(new Engine(
                allocator,
                new Engine.Limits(
                        budget.engine(), work.emptySpill(), config.get(BeConfig.ENGINE_SPILL), memory::hasRoomFor)));
        RequestRules rules = new RequestRules(
                epoch, clock, config.get(BeConfig.MAX_PARTITIONS), config.get(BeConfig.MAX_SUB_VECTORS));
        SegmentCache segments = SegmentCache.in(work.segments(), config.get(BeConfig.CACHE_DISK), clock);
        Residents residents = parts.register(
                new Residents(budget.resident(), segments, config.get(BeConfig.RESIDENT_AFTER), clock, crashLog));
        Sources sources = new Sources(datasets, residents, engine, rules::storage);
        Scans scans = parts.register(new Scans(
                sources,
                clock,
                new ScanLimits(
                        config.get(BeConfig.MAX_OPEN_SCANS),
                        config.get(BeConfig.SCAN_WAIT),
                        config.get(BeConfig.SCAN_IDLE),
                        MemoryPool.of(budget.scan(), budget.scans()))));

        DebugPoints points = DebugPoints.in(settings.debugPoints());
        Path spool = work.emptySpool();
        Writes writes = new Writes(new WriteServices(
                sources,
                scans,
                allocator.newChildAllocator("writes", 0, budget.writes()),
                spool,
                new Spool.Factory(spool),
                clock,
                points));
        MutationService mutations = new MutationService(rules, workers, clock, points, writes);
        Activity activity = new Activity(
                scans::openCount,
                () -> Map.of(
                        "warm_datasets",
                        datasets.warmCount(),
                        "worker_slots",
                        (long) slots,
                        "resident_bytes",
                        residents.bytes(),
                        "segment_bytes",
                        segments.bytes(),
                        "memory_bytes",
                        memory.used(),
                        "memory_limit_bytes",
                        memory.limit(),
                        "cores",
                        (long) Runtime.getRuntime().availableProcessors()));
        memory.start(List.of(
                new MemoryWatch.Remedy("trimmed its allocator", () -> {
                    ProcessMemory.trim();
                    return false;
                }),
                new MemoryWatch.Remedy("ended its idle workers", workers::dismissIdle),
                new MemoryWatch.Remedy("emptied Lance's caches", datasets::dropAll),
                new MemoryWatch.Remedy("evicted its resident indexes", residents::evictAll),
                new MemoryWatch.Remedy("closed a query whose client had stopped reading", scans::endStalled),
                new MemoryWatch.Remedy("stopped the query that had run longest", scans::endBusiest)));
        BackendHandler handler = new BackendHandler(
                epoch, slots, rules, datasets, scans, mutations, writes, new Quarantine(crashLog, workers, clock));
        server.serve(activity.around(handler));
        if (settings.debugPoints().isEmpty() && KernelJvm.optimises()) {
            warmUp(handler, residents, settings.scratch(), clock, activity);
        }
        // Stops taking requests before the parts behind it go.
        parts.register(server);
        LOG.info("Backend {} listening on port {}, epoch {}", Release.VERSION, server.port(), epoch);
        return new Backend(
                parts, server.port(), () -> activity.drain(config.get(BeConfig.DRAIN_TIMEOUT), server::hasClients));
    }

    /** So that the first searches do not pay for loading and compiling code. */
    private static void warmUp(
            BackendHandler handler, Residents residents, Path scratch, Clock clock, Activity activity) {
        new ThreadFactoryBuilder()
                .setDaemon(true)
                .setNameFormat("warm-up")
                .build()
                .newThread(() -> {
                    residents.warmUpKernel();
                    try {
                        SearchWarmUp.run(handler, scratch, clock, activity::endsWarmUp);
                    } catch (IOException | TException | RuntimeException e) {
                        LOG.info("The warm-up ended early: {}", Messages.of(e));
                    }
                })
                .start();
    }
}
