package io.squire.regression.simulation;

import io.squire.be.commit.Change;
import io.squire.be.commit.DatasetVersion;
import io.squire.be.commit.DatasetVersion.Origin;
import io.squire.be.commit.DatasetVersion.Reach;
import io.squire.be.commit.DatasetVersion.Segment;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import io.squire.thrift.TVersionStamp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** One dataset's files, the outside programs that change them, and the truth about what was committed. */
final class SimStorage {
    static final String URI = "/warehouse/t.lance";
    static final TField COLUMN = new TField(0, "x", false, TTypeKind.ARRAY, "array<float>", "fixed_size_list")
            .setDimension(8)
            .setChildren(List.of(new TField(-1, "item", true, TTypeKind.FLOAT, "float", "float32")));
    static final List<Integer> FRAGMENTS = List.of(0, 1, 2);

    /** The version that each transaction became. A write into a gap left by a clean-up is not here. */
    final Map<String, Long> landed = new HashMap<>();

    final Set<String> segmentFiles = new HashSet<>();

    private final World world;
    private final Consumer<String> onLanded;
    private final NavigableMap<Long, DatasetVersion> versions = new TreeMap<>();
    private final Map<Long, String> dataFile = new HashMap<>();
    private long ticks;
    private int incarnation;

    SimStorage(World world, Consumer<String> onLanded) {
        this.world = world;
        this.onLanded = onLanded;
        recreate();
    }

    DatasetVersion latest() {
        return versions.lastEntry().getValue();
    }

    Optional<DatasetVersion> read(long version) {
        return Optional.ofNullable(versions.get(version));
    }

    boolean has(TVersionStamp stamp) {
        return read(stamp.getVersion())
                .filter(version -> version.stamp().equals(stamp))
                .isPresent();
    }

    String dataFile(long version) {
        return dataFile.get(version);
    }

    /** Drafts a manifest. The result writes it if its number is free, and may be run much later. */
    BooleanSupplier draft(Change change) {
        List<Segment> segments = new ArrayList<>(versions.get(change.onto()).segments());
        segments.removeAll(change.removed());
        change.added()
                .forEach(added -> segments.add(new Segment(added.getUuid(), change.indexName(), added.getField_ids())));
        long number = change.onto() + 1;
        DatasetVersion version = version(
                number,
                segments,
                new Origin(change.transactionId(), change.sealed(), Reach.CONTAINED, Set.of(change.indexName())));
        String data = dataFile(change.onto());
        int draftedIn = incarnation;
        return () -> {
            // Deleting a dataset also deletes the draft.
            if (draftedIn != incarnation || versions.putIfAbsent(number, version) != null) {
                return false;
            }
            dataFile.put(number, data);
            if (number == versions.lastKey()) {
                landed.put(change.transactionId(), number);
                onLanded.accept(change.transactionId());
            } else {
                world.note("write into a gap");
            }
            return true;
        };
    }

    /** One operation by another program. */
    void outsideWrite(List<String> indexNames) {
        List<Segment> segments = new ArrayList<>(latest().segments());
        String data = dataFile(latest().number());
        if (world.fault("outside clean-up", 0.08)) {
            versions.headMap(versions.lastKey()).clear();
        } else if (world.fault("outside recreation", 0.02)) {
            recreate();
        } else if (world.fault("outside overwrite", 0.02)) {
            add(List.of(), Reach.REPLACES, Set.of(), "data" + ticks);
        } else if (world.fault("outside compaction", 0.04)) {
            add(segments, Reach.RESHAPES, Set.of(), "data" + ticks);
        } else if (world.fault("outside index change", 0.05)) {
            String name = world.oneOf(indexNames);
            if (!segments.removeIf(segment -> segment.name().equals(name))) {
                segments.add(new Segment("outside" + ticks, name, List.of(COLUMN.getId())));
                segmentFiles.add("outside" + ticks);
            }
            add(segments, Reach.CONTAINED, Set.of(name), data);
        } else {
            add(segments, Reach.CONTAINED, Set.of(), data);
        }
    }

    private void recreate() {
        incarnation++;
        versions.clear();
        segmentFiles.clear();
        add(List.of(), Reach.REPLACES, Set.of(), "data" + ticks);
    }

    private void add(List<Segment> segments, Reach reach, Set<String> indexNames, String data) {
        long number = versions.isEmpty() ? 1 : versions.lastKey() + 1;
        versions.put(
                number, version(number, segments, new Origin("outside" + ticks, Optional.empty(), reach, indexNames)));
        dataFile.put(number, data);
    }

    private DatasetVersion version(long number, List<Segment> segments, Origin origin) {
        return new DatasetVersion(new TVersionStamp(number, ++ticks), List.of(COLUMN), List.copyOf(segments), origin);
    }
}
