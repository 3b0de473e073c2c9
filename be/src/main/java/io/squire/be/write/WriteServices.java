package io.squire.be.write;

import io.squire.be.query.Scans;
import io.squire.be.query.Sources;
import io.squire.be.rows.Spool;
import io.squire.common.DebugPoints;
import java.nio.file.Path;
import java.time.InstantSource;
import org.apache.arrow.memory.BufferAllocator;

/**
 * What writes run on.
 *
 * @param allocator its limit holds for all writes together
 * @param scratch a local directory for writes alone
 */
public record WriteServices(
        Sources sources,
        Scans scans,
        BufferAllocator allocator,
        Path scratch,
        Spool.Factory spools,
        InstantSource clock,
        DebugPoints points) {}
