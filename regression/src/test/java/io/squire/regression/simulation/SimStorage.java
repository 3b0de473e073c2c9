package io.squire.regression.simulation;

import com.google.common.collect.Multimaps;
import io.squire.be.commit.IndexChange;
import io.squire.be.commit.TableChange;
import io.squire.be.commit.Transaction;
import io.squire.be.commit.VersionSummary;
import io.squire.be.commit.VersionSummary.Origin;
import io.squire.be.commit.VersionSummary.Reach;
import io.squire.be.commit.VersionSummary.Segment;
import io.squire.common.Statuses;
import io.squire.fe.state.TableName;
import io.squire.thrift.TAbsence;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TField;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TIndexExamination;
import io.squire.thrift.TIndexHealth;
import io.squire.thrift.TRewrite;
import io.squire.thrift.TSegmentHealth;
import io.squire.thrift.TTableRequest;
import io.squire.thrift.TTableShape;
import io.squire.thrift.TTypeKind;
import io.squire.thrift.TVersionStamp;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One dataset's files, the outside programs that change them, and the truth about what was committed. */
final class SimStorage {
    static final TableName NAME = new TableName("c", "default", "t");
    static final String URI = "/warehouse/t.lance";
    static final TField COLUMN = new TField(0, "x", false, TTypeKind.ARRAY, "array<float>", "fixed_size_list")
            .setDimension(8)
            .setChildren(List.of(new TField(-1, "item", true, TTypeKind.FLOAT, "float", "float32")));
    static final String FORMAT = "1:vector";
    private static final int FIRST_FRAGMENTS = 3;

    /** The version that each transaction became. A write into a gap left by a clean-up is not here. */
    final Map<String, Long> landed = new HashMap<>();

    final Set<String> segmentFiles = new HashSet<>();

    /** The fragments of each segment. */
    final Map<String, List<Integer>> covered = new HashMap<>();

    /** What each rewritten file was made of. Its name is among {@link #segmentFiles} while it exists. */
    final Map<String, List<String>> rewritten = new HashMap<>();
    /** The invocations that have removed versions. */
    final Set<String> vacuums = new HashSet<>();
    /** Why each index was last removed. */
    final Map<String, TAbsence> absences = new HashMap<>();

    private final World world;
    private final Consumer<String> onLanded;
    private final Consumer<List<TVersionStamp>> onVacuumed;
    private final NavigableMap<Long, VersionSummary> versions = new TreeMap<>();
    /** By version: the data file of each fragment. */
    private final Map<Long, Map<Integer, String>> data = new HashMap<>();

    /** The rows of each rewritten fragment. */
    private final Map<Integer, Long> sizes = new HashMap<>();

    private final Map<Long, Long> writtenMs = new HashMap<>();

    private long ticks;
    private int nextFragment = FIRST_FRAGMENTS;
    private int incarnation;

    SimStorage(World world, Consumer<String> onLanded, Consumer<List<TVersionStamp>> onVacuumed) {
        this.onVacuumed = onVacuumed;
        this.world = world;
        this.onLanded = onLanded;
        recreate();
    }

    VersionSummary latest() {
        return versions.lastEntry().getValue();
    }

    Optional<VersionSummary> read(long version) {
        return Optional.ofNullable(versions.get(version));
    }

    boolean has(TVersionStamp stamp) {
        return read(stamp.getVersion())
                .filter(version -> version.stamp().equals(stamp))
                .isPresent();
    }

    Map<Integer, String> fragments(long version) {
        return data.get(version);
    }

    /** Drafts a manifest. The result writes it if its number is free, and may be run much later. */
    BooleanSupplier draft(Transaction change) {
        List<IndexChange> indexes =
                change instanceof TableChange table ? table.indexes() : List.of((IndexChange) change);
        List<TRewrite> rewrites = change instanceof TableChange table ? table.rewrites() : List.of();
        List<Segment> segments = new ArrayList<>(versions.get(change.onto()).segments());
        for (IndexChange index : indexes) {
            segments.removeAll(index.removed());
            index.added().forEach(added -> {
                segments.add(new Segment(added.getUuid(), index.indexName(), added.getField_ids()));
                covered.put(added.getUuid(), added.getFragment_ids());
            });
        }
        long number = change.onto() + 1;
        VersionSummary version = version(
                number,
                segments,
                new Origin(
                        change.transactionId(),
                        change instanceof IndexChange index ? index.sealed() : Optional.empty(),
                        rewrites.isEmpty() ? Reach.CONTAINED : Reach.RESHAPES,
                        indexes.stream().map(IndexChange::indexName).collect(Collectors.toSet())));
        Map<Integer, String> fragments = new TreeMap<>(fragments(change.onto()));
        Map<TRewrite, List<String>> replaced = new LinkedHashMap<>();
        for (TRewrite rewrite : rewrites) {
            replaced.put(rewrite, contents(change.onto(), rewrite));
            sizes.put(rewrite.getNew_fragment_id(), rows(rewrite.getFragment_ids()));
            rewrite.getFragment_ids().forEach(fragments::remove);
            fragments.put(rewrite.getNew_fragment_id(), rewrite.getUuid());
        }
        int draftedIn = incarnation;
        return () -> {
            // Deleting a dataset also deletes the draft.
            if (draftedIn != incarnation || versions.putIfAbsent(number, version) != null) {
                return false;
            }
            replaced.forEach((rewrite, files) -> {
                Invariants.require(
                        files.equals(rewritten.get(rewrite.getUuid())),
                        "a rewrite holds the rows that it replaces",
                        rewrite);
                Invariants.require(
                        segments.stream()
                                .allMatch(segment ->
                                        Collections.disjoint(covered.get(segment.uuid()), rewrite.getFragment_ids())),
                        "no index loses rewritten rows",
                        rewrite);
            });
            data.put(number, fragments);
            writtenMs.put(number, world.millis());
            indexes.forEach(index -> absences.put(index.indexName(), TAbsence.DROPPED));
            if (number == versions.lastKey()) {
                landed.put(change.transactionId(), number);
                onLanded.accept(change.transactionId());
            } else {
                world.note("write into a gap");
            }
            return true;
        };
    }

    int takeIds(int count) {
        nextFragment += count;
        return nextFragment - count;
    }

    List<String> contents(long version, TRewrite rewrite) {
        return rewrite.getFragment_ids().stream().map(fragments(version)::get).toList();
    }

    /** The versions of a later dataset of the same name are too young to go. */
    void vacuum(TTableRequest request) {
        vacuums.add(request.getInvocation_id());
        List<TVersionStamp> gone = versions
                .headMap(request.getStep().getVacuum().getBefore_version())
                .values()
                .stream()
                .filter(version -> version.number() < versions.lastKey()
                        && writtenMs.get(versions.higherKey(version.number()))
                                <= request.getStep().getVacuum().getSuperseded_by_ms())
                .map(VersionSummary::stamp)
                .filter(stamp ->
                        stamp.getTimestamp_nanos() < request.getAdmitted().getTimestamp_nanos())
                .toList();
        onVacuumed.accept(gone);
        gone.forEach(stamp -> versions.remove(stamp.getVersion()));
    }

    /** One operation by another program. */
    void outsideWrite(List<String> indexNames) {
        List<Segment> segments = new ArrayList<>(latest().segments());
        Map<Integer, String> fragments = new TreeMap<>(fragments(latest().number()));
        if (world.fault("outside clean-up", 0.08)) {
            versions.headMap(versions.lastKey()).clear();
        } else if (world.fault("outside recreation", 0.02)) {
            recreate();
        } else if (world.fault("outside overwrite", 0.02)) {
            overwrite();
        } else if (world.fault("outside compaction", 0.04)) {
            fragments.replaceAll((id, file) -> "data" + ticks);
            add(segments, Reach.RESHAPES, Set.of(), fragments);
        } else if (world.fault("outside index change", 0.05)) {
            String name = world.oneOf(indexNames);
            if (!segments.removeIf(segment -> segment.name().equals(name))) {
                segments.add(new Segment("outside" + ticks, name, List.of(COLUMN.getId())));
                segmentFiles.add("outside" + ticks);
                covered.put("outside" + ticks, List.copyOf(fragments.keySet()));
            }
            absences.put(name, TAbsence.DROPPED);
            add(segments, Reach.CONTAINED, Set.of(name), fragments);
        } else {
            append();
        }
    }

    void append() {
        Map<Integer, String> fragments = new TreeMap<>(fragments(latest().number()));
        fragments.put(takeIds(1), "data" + ticks);
        add(latest().segments(), Reach.CONTAINED, Set.of(), fragments);
    }

    private void recreate() {
        incarnation++;
        versions.clear();
        segmentFiles.clear();
        overwrite();
    }

    private void overwrite() {
        absences.clear();
        add(
                List.of(),
                Reach.REPLACES,
                Set.of(),
                IntStream.range(0, FIRST_FRAGMENTS).boxed().collect(Collectors.toMap(id -> id, id -> "data" + ticks)));
    }

    private void add(List<Segment> segments, Reach reach, Set<String> indexNames, Map<Integer, String> fragments) {
        long number = versions.isEmpty() ? 1 : versions.lastKey() + 1;
        writtenMs.put(number, world.millis());
        versions.put(
                number, version(number, segments, new Origin("outside" + ticks, Optional.empty(), reach, indexNames)));
        data.put(number, fragments);
    }

    private VersionSummary version(long number, List<Segment> segments, Origin origin) {
        return new VersionSummary(new TVersionStamp(number, ++ticks), List.of(COLUMN), List.copyOf(segments), origin);
    }

    TDescribeResult describe(TDescribeRequest request) {
        VersionSummary latest = latest();
        Set<Integer> fragments = new TreeSet<>(fragments(latest.number()).keySet());
        TDescribeResult table = new TDescribeResult(Statuses.ok())
                .setStamp(latest.stamp())
                .setFields(latest.schema())
                .setRow_count(rows(fragments))
                .setFragments(fragments.stream()
                        .map(id -> new TFragmentEntry(id, rows(List.of(id))))
                        .toList())
                .setIndexes(new ArrayList<>())
                .setHealth(new ArrayList<>())
                .setShape(new TTableShape(versions.size(), List.of(), List.of()))
                .setExamination(new TIndexExamination().setProperties_json("{\"metric\": \"l2\"}"));
        Optional.ofNullable(versions.higherKey(versions.firstKey()))
                .ifPresent(second -> table.getShape().setSuperseded_ms(writtenMs.get(second)));
        Multimaps.index(latest.segments(), Segment::name).asMap().forEach((name, segments) -> {
            List<TSegmentHealth> parts = segments.stream()
                    .map(segment -> {
                        List<Integer> own = covered.get(segment.uuid()).stream()
                                .filter(fragments::contains)
                                .toList();
                        return new TSegmentHealth(segment.uuid(), own, rows(own), FORMAT);
                    })
                    .toList();
            List<Integer> missing = fragments.stream()
                    .filter(id -> parts.stream()
                            .noneMatch(part -> part.getFragment_ids().contains(id)))
                    .toList();
            table.addToIndexes(new TIndexEntry(name, List.of(COLUMN.getId()), List.of(), "{}").setIndex_type("IVF_PQ"));
            table.addToHealth(new TIndexHealth(name, parts, missing, rows(missing)).setIndex_type("IVF_PQ"));
            table.putToExaminations(name, table.getExamination());
        });
        Objects.requireNonNullElse(request.getExpected(), Map.<String, Long>of()).keySet().stream()
                .filter(name -> latest.segmentsNamed(name).isEmpty())
                .forEach(name -> table.putToAbsences(name, absences.getOrDefault(name, TAbsence.OVERWRITTEN)));
        return table;
    }

    private long rows(Collection<Integer> fragments) {
        return fragments.stream()
                .mapToLong(id -> sizes.getOrDefault(id, id < FIRST_FRAGMENTS ? 1000L : 50L))
                .sum();
    }
}
