package io.squire.be.write;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ContiguousSet;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.TransactionPb;
import io.squire.be.storage.Lookups;
import io.squire.be.storage.Storage;
import io.squire.thrift.TVersionStamp;
import io.squire.thrift.TWriteResult;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The answers to a table's recent writes that had an idempotency key. Each is also in its version's transaction, so any backend can know it. */
final class RequestLog {
    /** LanceDB's client makes three attempts, and waits five minutes for each. */
    static final Duration KEPT_FOR = Duration.ofMinutes(15);

    static final int MAX_VERSIONS_READ = 10_000;

    private static final int MAX_KEYS = 200_000;
    private static final String PREFIX = "squire.request.";

    private final Cache<String, TWriteResult> answers = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumSize(MAX_KEYS)
            .expireAfterWrite(KEPT_FOR)
            .build();
    /** The keys of all recent versions up to this one are known. */
    private Optional<TVersionStamp> readUpTo = Optional.empty();

    static void record(String key, TWriteResult result, TransactionPb.Builder transaction) {
        transaction.putProperties(
                PREFIX + key,
                Joiner.on(',').join(result.getInserted_rows(), result.getUpdated_rows(), result.getDeleted_rows()));
    }

    /** Among what this backend has seen. */
    Optional<TWriteResult> find(String key) {
        return Optional.ofNullable(answers.getIfPresent(key));
    }

    /** For a write that makes no version. */
    void remember(String key, TWriteResult result) {
        answers.put(key, result);
    }

    /** Reads the versions that other backends may have written. */
    void catchUp(Storage dataset, TableVersion latest, Instant now) throws IOException {
        if (readUpTo.equals(Optional.of(latest.stamp()))) {
            return;
        }
        Versions versions = new Versions(dataset);
        long known = readUpTo.isPresent() && versions.holds(readUpTo.get())
                ? readUpTo.get().getVersion()
                : 0;
        List<Long> numbers = ContiguousSet.closedOpen(
                        Math.max(Math.min(known, latest.number()), latest.number() - MAX_VERSIONS_READ) + 1,
                        latest.number() + 1)
                .asList()
                .reverse();
        Lookups.each(dataset, numbers, versions::read, (number, version) -> {
            version.ifPresent(this::read);
            return version.map(found -> found.millis() > now.minus(KEPT_FOR).toEpochMilli())
                    .orElse(true);
        });
        readUpTo = Optional.of(latest.stamp());
    }

    void committed(Optional<TableVersion> base, TableVersion version) {
        read(version.manifest());
        if (readUpTo.equals(base.map(TableVersion::stamp))) {
            readUpTo = Optional.of(version.stamp());
        }
    }

    private void read(Manifest version) {
        version.transaction().properties().forEach((property, value) -> {
            if (property.startsWith(PREFIX) && value.matches("\\d{1,18},\\d{1,18},\\d{1,18}")) {
                List<Long> counts =
                        Splitter.on(',').splitToStream(value).map(Long::valueOf).toList();
                answers.put(
                        property.substring(PREFIX.length()),
                        Results.changed(counts.get(0), counts.get(1), counts.get(2))
                                .setVersion(version.stamp().getVersion()));
            }
        });
    }
}
