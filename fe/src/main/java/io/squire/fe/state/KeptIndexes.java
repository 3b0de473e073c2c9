package io.squire.fe.state;

import static java.util.Objects.requireNonNull;

import io.squire.common.index.IndexName;
import io.squire.common.index.InvalidIndexException;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TSearchSettings;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The journalled indexes, by dataset and name. Only the journal changes them; any thread may read. */
public final class KeptIndexes {
    public static final int MAX_INDEXES = 100_000;

    private final ConcurrentMap<String, Map<String, KeptIndex>> byDataset = new ConcurrentHashMap<>();
    private final AtomicInteger count = new AtomicInteger();

    /** Not journalled: it only lets an absence be explained from fewer versions. */
    private final ConcurrentMap<Key, Long> sightings = new ConcurrentHashMap<>();

    /** One index of one dataset. */
    public record Key(String uri, String name) {
        public Key {
            name = IndexName.normalise(name);
        }

        public static Key of(KeptIndex index) {
            return new Key(index.uri(), index.name());
        }
    }

    public Optional<KeptIndex> find(String uri, String name) {
        return Optional.ofNullable(byDataset.getOrDefault(uri, Map.of()).get(IndexName.normalise(name)));
    }

    public Collection<KeptIndex> in(String uri) {
        return byDataset.getOrDefault(uri, Map.of()).values();
    }

    /** For a table that is gone, and so has no dataset to go by. It looks through all. */
    public Optional<KeptIndex> find(TableName table, String name) {
        return datasets().stream()
                .flatMap(uri -> find(uri, name).stream())
                .filter(index -> index.table().equals(table))
                .findFirst();
    }

    public Set<String> datasets() {
        return Collections.unmodifiableSet(byDataset.keySet());
    }

    public List<KeptIndex> list() {
        return byDataset.keySet().stream()
                .sorted()
                .flatMap(uri -> in(uri).stream())
                .toList();
    }

    public void requireRoom(String uri, String name) {
        if (!hasRoomFor(uri, name)) {
            throw new InvalidIndexException("Squire keeps " + MAX_INDEXES
                    + " indexes, which is the limit; drop some, or leave out the property");
        }
    }

    private boolean hasRoomFor(String uri, String name) {
        return count.get() < MAX_INDEXES || find(uri, name).isPresent();
    }

    /** Has the answer explain which of the dataset's kept indexes are gone, and why. */
    public TDescribeRequest expecting(TDescribeRequest request) {
        for (KeptIndex index : in(request.getDataset().getUri())) {
            Key key = Key.of(index);
            request.putToExpected(key.name(), sightings.getOrDefault(key, index.seenVersion()));
        }
        return request;
    }

    /** By normalised index name; empty if none is tuned. */
    public Map<String, TSearchSettings> searchSettings(String uri) {
        Map<String, TSearchSettings> settings = new HashMap<>();
        in(uri).forEach(index -> index.searchSettings()
                .ifPresent(found -> settings.put(Key.of(index).name(), found)));
        return settings;
    }

    public void saw(KeptIndex index, long version) {
        if (find(index.uri(), index.name()).isPresent()) {
            sightings.put(Key.of(index), version);
        }
    }

    public void put(KeptIndex index) {
        if (hasRoomFor(index.uri(), index.name())) {
            change(Key.of(index), index);
        }
    }

    /** Takes only the policy if the index is kept already. */
    public void setPolicy(KeptIndex index) {
        put(find(index.uri(), index.name()).orElse(index).with(index.policy()));
    }

    public void addReading(KeptIndex index, KeptIndex.Reading reading) {
        put(find(index.uri(), index.name()).orElse(index).with(reading));
    }

    /** For a job that has just become COMMITTED or NOT_COMMITTED. */
    void decided(Job job, IndexPlan plan) {
        JobResult result = requireNonNull(job.result());
        Optional<KeptIndex> old = find(plan.uri(), plan.name());
        if (job.state() != JobState.COMMITTED) {
            old.filter(index -> plan.operation().isUpkeep()).ifPresent(index -> put(index.notCommitted(job, result)));
            return;
        }
        if (plan.operation() == Operation.DROP) {
            remove(plan.uri(), plan.name());
            return;
        }
        committed(job, plan, requireNonNull(job.built()));
    }

    void committed(Job job, IndexPlan plan, Built built) {
        Optional<KeptIndex> old = find(plan.uri(), plan.name());
        long version = Objects.requireNonNullElse(requireNonNull(job.result()).committedVersion(), 0L);
        sightings.remove(new Key(plan.uri(), plan.name()));
        put(old.filter(index -> plan.operation() != Operation.CREATE)
                .orElseGet(() -> KeptIndex.of(plan, built.definition(), version))
                .committed(job, plan, built, version));
    }

    public void remove(String uri, String name) {
        Key key = new Key(uri, name);
        change(key, null);
        sightings.remove(key);
    }

    public void removeWithin(String catalog) {
        list().stream()
                .filter(index -> index.table().catalog().equals(catalog))
                .forEach(index -> remove(index.uri(), index.name()));
    }

    private void change(Key key, @Nullable KeptIndex index) {
        Map<String, KeptIndex> indexes = new TreeMap<>(byDataset.getOrDefault(key.uri(), Map.of()));
        int before = indexes.size();
        indexes.compute(key.name(), (name, old) -> index);
        count.addAndGet(indexes.size() - before);
        byDataset.compute(key.uri(), (uri, old) -> indexes.isEmpty() ? null : Collections.unmodifiableMap(indexes));
    }
}
