package io.squire.common;

/** What frontends and backends both enforce of a write. */
public final class WriteLimits {
    /** Of its rows, as they are sent. */
    public static final long MAX_BYTES = 8L << 30;

    public static final String TOO_LARGE =
            "The rows of one write may have " + (MAX_BYTES >> 30) + " GiB; split them over several writes";

    private WriteLimits() {}
}
