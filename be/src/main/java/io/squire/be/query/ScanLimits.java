package io.squire.be.query;

import io.squire.be.exec.MemoryPool;
import java.time.Duration;

/**
 * What the queries of one backend may take.
 *
 * @param open how many may work at once
 * @param queueing how long a further one waits for its turn
 * @param idle how long one stays open without a fetch
 */
public record ScanLimits(int open, Duration queueing, Duration idle, MemoryPool memory) {}
