package io.squire.be.worker;

import com.google.common.io.Closer;
import io.squire.be.engine.Engine;
import io.squire.be.exec.MemoryPool;
import io.squire.be.lance.Datasets;
import io.squire.be.query.ScanLimits;
import io.squire.be.query.Scans;
import io.squire.be.query.Sources;
import io.squire.be.resident.Residents;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storages;
import io.squire.be.upkeep.Inspections;
import io.squire.common.Statuses;
import io.squire.thrift.TRead;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Does a read as the backend would, only to see whether the process lives through it. */
final class ReadRehearsal {
    private static final int DATASETS = 8;
    private static final long SPILL_BYTES = 1L << 30;

    private ReadRehearsal() {}

    static TStatus run(TRead read, InstantSource clock) {
        // The heap is a quarter of what the worker may take.
        long memory = Runtime.getRuntime().maxMemory();
        try (Closer parts = Closer.create()) {
            Path scratch = Files.createTempDirectory("rehearsal");
            parts.register(() -> new LocalStorage(scratch).delete(""));
            BufferAllocator allocator = new RootAllocator();
            Datasets datasets = new Datasets(allocator, clock, scratch.resolve("views"), DATASETS, memory / DATASETS);
            parts.register(datasets::close);
            Storages storages = new Storages();
            if (read.isSetDescribe()) {
                new Inspections(datasets.formats(), datasets.pages())
                        .describe(datasets, storages.at(read.getDescribe().getDataset()), read.getDescribe());
                return Statuses.ok();
            }
            Scans scans = parts.register(new Scans(
                    new Sources(
                            datasets,
                            parts.register(Residents.none()),
                            parts.register(new Engine(
                                    allocator,
                                    new Engine.Limits(
                                            memory, scratch.resolve("spill"), SPILL_BYTES, bytes -> bytes < memory))),
                            storages::at),
                    clock,
                    new ScanLimits(1, Duration.ZERO, Duration.ofMinutes(1), MemoryPool.of(memory, memory))));
            TScanPage page = read.isSetScan() ? scans.open(read.getScan()) : scans.open(read.getEngine());
            while (!page.isLast()) {
                page = scans.next(
                        read.isSetScan()
                                ? read.getScan().getScan_id()
                                : read.getEngine().getScan_id());
            }
        } catch (IOException | RuntimeException e) {
            // The backend will meet the same failure, and report it.
        }
        return Statuses.ok();
    }
}
