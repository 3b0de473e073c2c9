package io.squire.fe.state;

import com.google.common.primitives.Doubles;
import com.google.common.primitives.Longs;
import io.squire.common.config.ValueType;
import io.squire.thrift.TDescribeResult;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What compaction aims at.
 *
 * @param deletions the share of deleted rows above which a fragment is rewritten, whatever its size
 */
public record Sizing(long rows, long bytes, double deletions) {
    public static final Sizing DEFAULT = new Sizing(1 << 20, 1L << 30, 0.1);
    private static final String ROWS = "target_rows_per_fragment";
    private static final String BYTES = "max_bytes_per_file";
    private static final String DELETIONS = "materialize_deletions_threshold";

    private static final ValueType<Long> ROW_COUNT = ValueType.wholeNumber(1, 1 << 26);
    private static final ValueType<Long> SIZE = ValueType.size(1024);
    private static final ValueType<Double> SHARE = new ValueType<>(
            "a number from 0 to 1",
            text -> Optional.ofNullable(Doubles.tryParse(text)).filter(number -> number >= 0 && number <= 1));

    /** A slow backend rewrites about twice as much in a second, which leaves half of max_lag to a refresh. */
    private static final long BYTES_PER_SECOND_OF_LAG = 32 << 20;

    private static final long LEAST_BYTES_UNDER_LAG = 128 << 20;

    /** As the table's own config states it. A value that OPTIMIZE would refuse counts as none. */
    public static Sizing of(TDescribeResult table) {
        return of(table, DEFAULT.bytes);
    }

    /** No refresh runs during a compaction, so a short max_lag asks for fragments that are quickly written. */
    public static Sizing forPolicy(TDescribeResult table, Upkeep upkeep, Collection<KeptIndex> indexes) {
        return of(
                table,
                Stream.concat(
                                upkeep.maxLag().stream(),
                                indexes.stream().flatMap(index -> index.policy().maxLag().stream()))
                        .mapToLong(lag -> Longs.constrainToRange(
                                lag.toSeconds() * BYTES_PER_SECOND_OF_LAG, LEAST_BYTES_UNDER_LAG, DEFAULT.bytes))
                        .min()
                        .orElse(DEFAULT.bytes));
    }

    private static Sizing of(TDescribeResult table, long usualBytes) {
        Map<String, String> config = Objects.requireNonNullElse(table.getCompaction_config(), Map.of());
        return new Sizing(
                ROW_COUNT.parse(config.getOrDefault(ROWS, "")).orElse(DEFAULT.rows),
                SIZE.parse(config.getOrDefault(BYTES, "")).orElse(usualBytes),
                "false".equalsIgnoreCase(config.get("materialize_deletions"))
                        ? 1
                        : SHARE.parse(config.getOrDefault(DELETIONS, "")).orElse(DEFAULT.deletions));
    }

    /** With the options of OPTIMIZE. */
    public Sizing with(List<Map.Entry<String, String>> typed) {
        Options options = new Options(typed, List.of(ROWS, BYTES, DELETIONS));
        return new Sizing(
                options.find(ROWS, ROW_COUNT).orElse(rows),
                options.find(BYTES, SIZE).orElse(bytes),
                options.find(DELETIONS, SHARE).orElse(deletions));
    }
}
