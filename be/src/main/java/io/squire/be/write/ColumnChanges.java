package io.squire.be.write;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.protobuf.ByteString;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.manifest.RowAddress;
import io.squire.be.manifest.RowVersions;
import io.squire.be.proto.ColumnPb;
import io.squire.be.proto.ColumnPbOrBuilder;
import io.squire.be.proto.DataFilePb;
import io.squire.be.proto.FragmentPb;
import io.squire.be.rows.JsonColumns;
import io.squire.be.rows.RowSource;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TAlteration;
import io.squire.thrift.TWrite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.roaringbitmap.RoaringBitmap;

/** Makes the version that adds, alters or drops columns. */
final class ColumnChanges {
    private final WriteInputs inputs;
    private final DataFiles files;
    private final StoredRows stored;
    private final TableVersion base;
    private final List<ColumnPb> entries;
    /** The names of the columns that get new data files. */
    private final List<String> computed = new ArrayList<>();

    private int nextFieldId;
    private boolean tightens;

    ColumnChanges(WriteInputs inputs, DataFiles files, StoredRows stored) {
        this.inputs = inputs;
        this.files = files;
        this.stored = stored;
        this.base = stored.version();
        this.entries = new ArrayList<>(base.columns().entries());
        this.nextFieldId = base.nextFieldId();
    }

    NextVersion plan(Write write) throws IOException {
        TWrite change = write.change();
        if (change.isSetAdd_columns()) {
            add(
                    ColumnDeclarations.schema(change.getAdd_columns()).getFields(),
                    write.request().isSetQuery());
        } else if (change.isSetDrop_columns()) {
            change.getDrop_columns().forEach(column -> drop(find(column.getPath())));
        } else {
            for (TAlteration alteration : change.getAlter_columns()) {
                alter(alteration);
            }
        }
        ColumnDeclarations.requireNames(entries);
        NextVersion next = NextVersion.after(base, base);
        next.setColumns(new TableColumns(List.copyOf(entries)));
        if (!computed.isEmpty()) {
            addFiles(write, next);
        }
        Set<Integer> ids = Set.copyOf(Lists.transform(entries, ColumnPb::getId));
        next.fragments().replaceAll((id, fragment) -> withoutUnusedFiles(fragment, ids));
        // Lance refuses an older handle's append after either, unless they say that its rows still fit.
        if (change.isSetAdd_columns() || !computed.isEmpty()) {
            next.transaction()
                    .getMergeBuilder()
                    .addAllFragments(next.fragments().values().stream()
                            .map(fragment -> fragment.message().toByteString())
                            .toList())
                    .addAllColumns(entries)
                    .putAllSchemaMetadata(next.body().getSchemaMetadataMap())
                    .setPreservesNullability(!tightens);
        } else {
            next.transaction().getProjectBuilder().addAllColumns(entries).setPreservesNullability(!tightens);
        }
        return next;
    }

    private void add(List<Field> fields, boolean withValues) {
        for (Field field : fields) {
            if (!field.isNullable() && !withValues && !base.fragments().isEmpty()) {
                throw BackendException.invalid("The table's rows would be NULL in the new column " + field.getName()
                        + "; allow NULL, or give an expression");
            }
            tightens |= !field.isNullable();
            entries.addAll(declare(field));
            if (withValues) {
                computed.add(field.getName());
            }
        }
    }

    private void drop(FieldPath column) {
        ColumnPb entry = entries.get(position(column));
        requireNoKey(entry);
        Set<Integer> ids = base.manifest().fieldsUnder(entry.getId());
        entries.removeIf(other -> ids.contains(other.getId()));
        if (entries.stream().noneMatch(other -> other.getParentId() == entry.getParentId())) {
            throw BackendException.invalid("Dropping " + column.dotted()
                    + " would leave a table or struct without columns; drop that instead");
        }
    }

    private void alter(TAlteration alteration) throws IOException {
        FieldPath column = find(alteration.getPath());
        int position = position(column);
        ColumnPb.Builder entry = entries.get(position).toBuilder();
        if (alteration.isSetRename()) {
            entry.setName(alteration.getRename());
        }
        if (alteration.isSetNullable() && alteration.isNullable() != entry.getNullable()) {
            requireNoKey(entry);
            if (!alteration.isNullable() && stored.hasNull(column)) {
                throw BackendException.invalid(
                        "Column " + column.dotted() + " contains null values; update or delete those rows first");
            }
            tightens |= !alteration.isNullable();
            entry.setNullable(alteration.isNullable());
        }
        editMetadata(entry, alteration);
        entries.set(position, entry.build());
        if (alteration.isSetType()) {
            requireNoKey(entry);
            if (column.fields().size() > 1) {
                throw BackendException.invalid("Only a whole column can get another type; give "
                        + column.names().get(0) + " a new one");
            }
            Field type =
                    ColumnDeclarations.schema(alteration.getType()).getFields().get(0);
            Map<String, String> metadata =
                    new HashMap<>(Maps.transformValues(entry.getMetadataMap(), ByteString::toStringUtf8));
            metadata.remove(JsonColumns.EXTENSION);
            metadata.putAll(type.getMetadata());
            Set<Integer> ids = base.manifest().fieldsUnder(entry.getId());
            entries.removeIf(other -> ids.contains(other.getId()));
            entries.addAll(
                    position,
                    declare(new Field(
                            entry.getName(),
                            new FieldType(entry.getNullable(), type.getType(), null, metadata),
                            type.getChildren())));
            computed.add(entry.getName());
            // An older handle would append to the column that is replaced, and its values would be lost.
            tightens = true;
        }
    }

    private static void editMetadata(ColumnPb.Builder entry, TAlteration alteration) {
        Predicate<String> isTypes = key -> key.startsWith("ARROW:extension:")
                || key.startsWith("lance-schema:")
                || key.contains("lance-encoding:blob");
        Map<String, ByteString> before = Map.copyOf(Maps.filterKeys(entry.getMetadataMap(), isTypes::test));
        if (alteration.isClear_metadata()) {
            entry.clearMetadata().putAllMetadata(before);
        }
        Optional.ofNullable(alteration.getRemove_metadata()).ifPresent(keys -> keys.forEach(entry::removeMetadata));
        Optional.ofNullable(alteration.getSet_metadata())
                .map(ColumnDeclarations::metadata)
                .ifPresent(entry::putAllMetadata);
        if (!before.equals(Maps.filterKeys(entry.getMetadataMap(), isTypes::test))) {
            throw BackendException.invalid("The metadata that gives column " + entry.getName()
                    + " its type or makes it a key cannot be changed; leave those keys out");
        }
    }

    /** A fragment's new file has a row for each of its rows. A deleted one repeats a neighbour, which fits any column. */
    private void addFiles(Write write, NextVersion next) throws IOException {
        List<Field> fields = next.columns().findAll(computed);
        WriteInputs.Addressed values = inputs.addressed(write, write.request().getQuery(), fields);
        List<FragmentEntry> fragments = base.fragments().values().asList();
        Picks.Builder picks = new Picks.Builder();
        BitSet breaks = new BitSet();
        int live = 0;
        int position = 0;
        for (FragmentEntry fragment : fragments) {
            breaks.set(position);
            RoaringBitmap deleted = stored.deleted(fragment);
            for (int offset = 0; offset < fragment.physicalRows(); offset++, position++) {
                if (values.addresses().length == 0
                        || (!deleted.contains(offset)
                                && (live == values.addresses().length
                                        || values.addresses()[live++] != RowAddress.of(fragment.id(), offset)))) {
                    throw BackendException.invalid(
                            "The new values do not come in the order of the table's rows; compute them without a subquery or a window");
                }
                picks.add(Math.max(0, live - 1), Picks.NEW);
            }
        }
        RowSource rows = next.columns()
                .checked(new AssembledRows(
                        values.given().rows(),
                        Optional.of(picks.build()),
                        Optional.empty(),
                        fields,
                        breaks,
                        inputs.allocator()));
        List<DataFiles.Written> written = files.write(
                List.of(values.given().content(), fragments),
                rows,
                next,
                (file, count) -> count == fragments.get(file).physicalRows());
        for (int i = 0; i < fragments.size(); i++) {
            FragmentPb.Builder fragment = fragments.get(i).message().toBuilder()
                    .addFiles(written.get(i).entry());
            if (base.manifest().hasStableRowIds()) {
                fragment.setUpdatedAt(RowVersions.encode(written.get(i).rows(), offset -> next.number()));
            }
            next.fragments().put(fragments.get(i).id(), new FragmentEntry(fragment.build()));
        }
    }

    /** A fragment keeps its files if none is of use, since Lance 7 cannot read one without any. */
    private static FragmentEntry withoutUnusedFiles(FragmentEntry fragment, Set<Integer> ids) {
        List<DataFilePb> used = fragment.message().getFilesList().stream()
                .filter(file -> file.getFieldIdsList().stream().anyMatch(ids::contains))
                .toList();
        return used.isEmpty()
                ? fragment
                : new FragmentEntry(fragment.message().toBuilder()
                        .clearFiles()
                        .addAllFiles(used)
                        .build());
    }

    private List<ColumnPb> declare(Field field) {
        List<ColumnPb> declared = ColumnDeclarations.of(List.of(field), nextFieldId);
        nextFieldId += declared.size();
        return declared;
    }

    private FieldPath find(List<String> path) {
        List<FieldPath> found = FieldPath.matching(base.manifest().schema(), path);
        if (found.size() != 1) {
            throw BackendException.invalid("The table has no column " + String.join(".", path) + "; see DESC");
        }
        return found.get(0);
    }

    private int position(FieldPath column) {
        int position = Iterables.indexOf(
                entries, entry -> entry.getId() == column.leaf().getId());
        if (position < 0) {
            throw BackendException.invalid("Column " + column.dotted() + " is named twice; name it once");
        }
        return position;
    }

    private static void requireNoKey(ColumnPbOrBuilder entry) {
        if (entry.getPrimaryKey()) {
            throw BackendException.invalid("Column " + entry.getName()
                    + " is part of the primary key, so it can only be renamed; copy the rows to a new table");
        }
    }
}
