package io.squire.fe.state;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What a job on a whole table does. It counts once the job is committed.
 *
 * @param indexes by their stored names
 * @param counts by the columns of the statement's result
 * @param more whether fragments are left for a further round
 * @param leftAlone a sentence for each thing that it does not touch, with the reason
 */
public record TableWork(Map<String, Built> indexes, Map<String, Long> counts, boolean more, List<String> leftAlone) {
    public TableWork {
        indexes = ImmutableSortedMap.copyOf(indexes);
        counts = ImmutableSortedMap.copyOf(counts);
        leftAlone = List.copyOf(leftAlone);
    }

    /** For the user. */
    public String describe() {
        return Streams.concat(
                        counts.entrySet().stream().map(Object::toString),
                        indexes.entrySet().stream()
                                .map(index ->
                                        index.getKey() + ": " + index.getValue().work()),
                        leftAlone.stream())
                .collect(Collectors.joining("; "));
    }
}
