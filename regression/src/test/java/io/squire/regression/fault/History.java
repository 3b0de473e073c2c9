package io.squire.regression.fault;

import com.google.common.collect.Sets;
import io.squire.be.manifest.TransactionEntry;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.TransactionPb.OperationCase;
import io.squire.be.storage.Storage;
import io.squire.regression.data.Datasets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.lance.Dataset;

/**
 * What a dataset's own versions say about one index. A compaction gives an index a new UUID, so an index is told by the
 * field that it covers.
 */
record History(List<Entry> entries) {
    /**
     * @param transaction by Squire's reader where Lance cannot read it, as after some compactions
     * @param fields of the index; empty if there is none
     * @param segments those that an index commit added in this version
     */
    record Entry(long version, Optional<String> transaction, List<Integer> fields, Set<String> segments) {}

    static History read(Storage dataset, String index, long fromVersion) {
        List<Entry> entries = new ArrayList<>();
        Set<String> before = Set.of();
        try (Dataset latest = Datasets.open(dataset)) {
            for (long version = fromVersion; version <= latest.version(); version++) {
                try (Dataset old = latest.checkoutVersion(version)) {
                    List<Integer> fields = old.getIndexes().stream()
                            .filter(segment -> segment.name().equals(index))
                            .flatMap(segment -> segment.fields().stream())
                            .distinct()
                            .toList();
                    Set<String> now = old.getIndexes().stream()
                            .map(segment -> segment.uuid().toString())
                            .collect(Collectors.toSet());
                    TransactionEntry made =
                            new Versions(dataset).read(version).orElseThrow().transaction();
                    boolean compacted = made.operation() == OperationCase.REWRITE
                            && !made.properties().containsKey(TransactionEntry.BY_SQUIRE);
                    entries.add(new Entry(
                            version,
                            transactionOf(old).or(() -> Optional.of(made.uuid())),
                            fields,
                            compacted ? Set.of() : Set.copyOf(Sets.difference(now, before))));
                    before = now;
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new History(entries);
    }

    /** The versions that created, replaced, extended or dropped the index. */
    List<Long> changes() {
        return IntStream.range(1, entries.size())
                .filter(i -> !entries.get(i).segments().isEmpty()
                        || !entries.get(i).fields().equals(entries.get(i - 1).fields()))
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
