package io.squire.be.worker;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * How workers are started and watched.
 *
 * @param scratch the parent of their temporary directories
 * @param nativeCache where Lance's library is unpacked
 * @param memoryLimit in bytes
 */
public record WorkerSettings(
        Path scratch, Path nativeCache, long memoryLimit, Duration silence, Optional<Path> debugPoints) {}
