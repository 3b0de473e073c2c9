package io.squire.fe.state;

import com.google.common.primitives.Doubles;
import io.squire.common.config.ValueType;
import java.util.List;
import java.util.Map;
import java.util.Optional;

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

    /** From the options of OPTIMIZE. */
    public static Sizing of(List<Map.Entry<String, String>> typed) {
        Options options = new Options(typed, List.of(ROWS, BYTES, DELETIONS));
        ValueType<Double> share = new ValueType<>(
                "a number from 0 to 1",
                text -> Optional.ofNullable(Doubles.tryParse(text)).filter(number -> number >= 0 && number <= 1));
        return new Sizing(
                options.find(ROWS, ValueType.wholeNumber(1, 1 << 26)).orElse(DEFAULT.rows),
                options.find(BYTES, ValueType.size(1024)).orElse(DEFAULT.bytes),
                options.find(DELETIONS, share).orElse(DEFAULT.deletions));
    }
}
