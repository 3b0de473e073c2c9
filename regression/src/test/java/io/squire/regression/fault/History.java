package io.squire.regression.fault;

import io.squire.be.storage.Storage;
import io.squire.regression.data.Datasets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.lance.Dataset;

/**
 * What a dataset's own versions say about one index. A compaction gives an index a new UUID, so an index is told by the
 * field that it covers.
 */
record History(List<Entry> entries) {
    /**
     * @param transaction empty where Lance cannot read it, as after some compactions
     * @param fields of the index; empty if there is none
     */
    record Entry(long version, Optional<String> transaction, List<Integer> fields) {}

    static History read(Storage dataset, String index, long fromVersion) {
        List<Entry> entries = new ArrayList<>();
        try (Dataset latest = Datasets.open(dataset)) {
            for (long version = fromVersion; version <= latest.version(); version++) {
                try (Dataset old = latest.checkoutVersion(version)) {
                    List<Integer> fields = old.getIndexes().stream()
                            .filter(segment -> segment.name().equals(index))
                            .flatMap(segment -> segment.fields().stream())
                            .toList();
                    entries.add(new Entry(version, transactionOf(old), fields));
                }
            }
        }
        return new History(entries);
    }

    /** The versions that created, replaced or dropped the index. */
    List<Long> changes() {
        return IntStream.range(1, entries.size())
                .filter(i -> !entries.get(i).fields().equals(entries.get(i - 1).fields()))
                .mapToObj(i -> entries.get(i).version())
                .toList();
    }

    List<Long> versionsOf(String transaction) {
        return entries.stream()
                .filter(entry -> entry.transaction().equals(Optional.of(transaction)))
                .map(Entry::version)
                .toList();
    }

    List<Integer> finalFields() {
        return entries.get(entries.size() - 1).fields();
    }

    private static Optional<String> transactionOf(Dataset version) {
        try {
            return version.readTransaction().map(transaction -> {
                try (transaction) {
                    return transaction.uuid();
                }
            });
        } catch (RuntimeException e) {
            return Optional.empty();
        }
    }
}
