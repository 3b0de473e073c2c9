package io.squire.be.lance;

import com.google.common.collect.Maps;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.proto.DataFilePb;
import io.squire.be.segment.DataPages;
import io.squire.be.storage.Lookups;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Finds where Lance 7 would misread the nested columns of one version. Thread-safe.
 *
 * <p>It has two faults. One kind of page is decoded wrongly. And wherever it joins two parts of one column, a struct or list
 * that is NULL in a whole batch becomes one of NULLs. It joins when a member was added later, and when a scan with a filter
 * or a sort fetches the wide members after the narrow ones.
 */
public final class NestedColumns {
    private static final String NO_FILE = "";

    private final Layout table;
    private final DataPages pages;
    private final Map<Integer, Map<Integer, Fault>> byColumn = new ConcurrentHashMap<>();

    /**
     * What is wrong with one column in one fragment. The numbers are the ids of innermost fields.
     *
     * @param files the data file of each, or none for one that was added as NULL; empty unless a join can go wrong
     * @param joinsList whether the parts are joined inside a list, which cannot be mended
     */
    private record Fault(Set<Integer> misdecoded, Map<Integer, String> files, boolean joinsList) {
        boolean joins(Collection<Integer> leaves) {
            return leaves.stream()
                            .filter(files::containsKey)
                            .map(files::get)
                            .distinct()
                            .count()
                    > 1;
        }
    }

    public NestedColumns(Layout table, DataPages pages) {
        this.table = table;
        this.pages = pages;
    }

    /** Whether the column has parts that Lance may fetch at different times. A scan that filters or sorts must not return it. */
    public static boolean hasParts(TField column) {
        return column.isSetChildren()
                && (column.getKind() != TTypeKind.ARRAY
                        || hasParts(column.getChildren().get(0)));
    }

    /** Whether a plain scan may misread the column, so that its rows must be fetched by {@link Batches#take}. */
    public boolean needsTake(TField column) throws IOException {
        return !faults(column).isEmpty();
    }

    /** Throws unless one scan reads these columns and members rightly. */
    public void requireScannable(Collection<FieldPath> paths) throws IOException {
        List<Integer> leaves =
                paths.stream().flatMap(path -> leaves(path.leaf())).toList();
        for (FieldPath path : paths) {
            requireTakeable(path);
            if (faults(path.fields().get(0)).values().stream().anyMatch(fault -> fault.joins(leaves))) {
                throw BackendException.invalid(
                        "Lance 7 cannot tell where column %s is NULL, because members were added to it later; test or sort by one member at a time, or compact the table with the program that writes it"
                                .formatted(path.fields().get(0).getName()));
            }
        }
    }

    /** Throws unless {@link Batches#take} reads the column or member rightly. */
    void requireTakeable(FieldPath path) throws IOException {
        List<Integer> leaves = leaves(path.leaf()).toList();
        for (Fault fault : faults(path.fields().get(0)).values()) {
            if (leaves.stream().anyMatch(fault.misdecoded()::contains)) {
                throw BackendException.invalid(
                        "Lance 7 would misread column %s, which has a list of long or sparse values in a struct that can be NULL; leave it out, or read it with the program that writes it"
                                .formatted(path.dotted()));
            }
            if (fault.joinsList() && fault.joins(leaves)) {
                throw BackendException.invalid(
                        "Lance 7 would misread column %s, because members were added to the structs in its list; leave it out, or compact the table with the program that writes it"
                                .formatted(path.dotted()));
            }
        }
    }

    /** The largest parts of a column that each come from one file in every fragment. It is one part if no join can go wrong. */
    List<FieldPath> parts(FieldPath path) throws IOException {
        List<Integer> leaves = leaves(path.leaf()).toList();
        if (faults(path.fields().get(0)).values().stream().noneMatch(fault -> fault.joins(leaves))) {
            return List.of(path);
        }
        List<FieldPath> parts = new ArrayList<>();
        for (TField member : path.leaf().getChildren()) {
            parts.addAll(parts(new FieldPath(
                    Stream.concat(path.fields().stream(), Stream.of(member)).toList())));
        }
        return parts;
    }

    /** The fragments in which a part was added as NULL. Fetched by itself, it says nothing there about the structs around it. */
    Set<Integer> lacking(FieldPath part) throws IOException {
        return Maps.filterValues(
                        faults(part.fields().get(0)),
                        fault -> leaves(part.leaf())
                                .allMatch(leaf -> NO_FILE.equals(fault.files().get(leaf))))
                .keySet();
    }

    /** By fragment: why Lance 7 must not rewrite it, as a clause. */
    public Map<Integer, String> obstacles() throws IOException {
        Map<Integer, String> obstacles = new HashMap<>();
        for (TField column : table.schema()) {
            faults(column)
                    .forEach(
                            (fragment, fault) -> obstacles.putIfAbsent(
                                    fragment,
                                    "Lance 7 would misread column " + column.getName()
                                            + (fault.misdecoded().isEmpty()
                                                    ? ", to which members were added later"
                                                    : ", which has a list of long or sparse values in a struct that can be NULL")));
        }
        return obstacles;
    }

    /** By fragment. */
    private Map<Integer, Fault> faults(TField column) throws IOException {
        if (!hasParts(column)) {
            return Map.of();
        }
        Map<Integer, Fault> faults = byColumn.get(column.getId());
        if (faults == null) {
            List<FragmentEntry> fragments = List.copyOf(table.fragments());
            List<Optional<Fault>> found = Lookups.all(table.storage(), fragments, fragment -> fault(column, fragment));
            faults = new HashMap<>();
            for (int i = 0; i < fragments.size(); i++) {
                if (found.get(i).isPresent()) {
                    faults.put(fragments.get(i).id(), found.get(i).get());
                }
            }
            byColumn.put(column.getId(), faults);
        }
        return faults;
    }

    private Optional<Fault> fault(TField column, FragmentEntry fragment) throws IOException {
        List<Integer> leaves = leaves(column).toList();
        Map<Integer, String> files = new HashMap<>();
        leaves.forEach(leaf -> files.put(leaf, NO_FILE));
        for (DataFilePb file : fragment.message().getFilesList()) {
            file.getFieldIdsList().forEach(id -> files.replace(id, file.getPath()));
        }
        boolean joined = Set.copyOf(files.values()).size() > 1;
        Set<Integer> misdecoded = new HashSet<>();
        boolean nullStructs = false;
        for (DataFilePb file : fragment.message().getFilesList()) {
            if (files.containsValue(file.getPath()) && (joined || hasListInStruct(column, false))) {
                DataPages.Facts facts = pages.of(table.storage(), table.manifest(), file);
                leaves.stream().filter(facts.misdecoded()::contains).forEach(misdecoded::add);
                nullStructs |= leaves.stream().anyMatch(facts.underNullStruct()::contains);
            }
        }
        boolean joinsList = joined && joinsList(column, files);
        boolean joinFails = joinsList || (joined && nullStructs);
        return joinFails || !misdecoded.isEmpty()
                ? Optional.of(new Fault(misdecoded, joinFails ? files : Map.of(), joinsList))
                : Optional.empty();
    }

    private static boolean joinsList(TField field, Map<Integer, String> files) {
        return field.getKind() == TTypeKind.STRUCT
                ? field.getChildren().stream().anyMatch(member -> joinsList(member, files))
                : leaves(field).map(files::get).distinct().count() > 1;
    }

    private static boolean hasListInStruct(TField field, boolean inStruct) {
        boolean isStruct = field.getKind() == TTypeKind.STRUCT;
        return field.isSetChildren()
                && ((inStruct && !isStruct && !field.isSetDimension())
                        || field.getChildren().stream()
                                .anyMatch(child -> hasListInStruct(child, inStruct || isStruct)));
    }

    /** The elements of a vector have no id, and are stored under the vector's. */
    private static Stream<Integer> leaves(TField field) {
        return field.getChildrenSize() == 0 || field.getChildren().get(0).getId() < 0
                ? Stream.of(field.getId())
                : field.getChildren().stream().flatMap(NestedColumns::leaves);
    }
}
