package io.squire.be.write;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.SchemaReader;
import io.squire.be.proto.ColumnPb;
import io.squire.be.rows.JsonColumns;
import io.squire.be.rows.NullChecks;
import io.squire.be.rows.RowSource;
import io.squire.common.Spelling;
import io.squire.common.arrow.ArrowTypes;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** The columns of a table that Squire can write, in the Arrow types in which Lance stores them. */
final class TableColumns {
    static final int MAX_FIELDS = 10_000;

    private final List<ColumnPb> entries;
    private final ImmutableMap<Integer, ColumnPb> byId;
    private final ImmutableListMultimap<Integer, ColumnPb> byParent;
    private final Map<String, TField> types = new LinkedHashMap<>();
    private final Map<String, Field> declared = new LinkedHashMap<>();
    private final Map<String, Field> stored = new LinkedHashMap<>();

    /** Throws if Lance 7 is not proven to write one of them. */
    TableColumns(List<ColumnPb> entries) {
        this.entries = entries;
        this.byId = Maps.uniqueIndex(entries, ColumnPb::getId);
        this.byParent = Multimaps.index(entries, ColumnPb::getParentId);
        entries.forEach(this::requireWritable);
        for (TField column : SchemaReader.read(entries)) {
            types.put(column.getName(), column);
            declared.put(column.getName(), field(column, column.isNullable(), false));
            stored.put(column.getName(), field(column, column.isNullable(), true));
        }
    }

    List<ColumnPb> entries() {
        return entries;
    }

    /** As data files have them. A member of a struct that can be NULL can itself be NULL there. */
    List<Field> fields() {
        return List.copyOf(stored.values());
    }

    /** The same rows, which fail to be read at a NULL that the table does not allow. */
    RowSource checked(RowSource rows) {
        return new NullChecks(
                rows,
                rows.fields().stream()
                        .map(column -> requireNonNull(declared.get(column.getName())))
                        .toList());
    }

    /** Throws if new rows lack a column that cannot be NULL. */
    void requireAmong(RowSource rows) {
        for (Field column : stored.values()) {
            if (!column.isNullable() && rows.rows() > 0 && !rows.fields().contains(column)) {
                throw BackendException.invalid("Append with different schema: the rows lack column " + column.getName()
                        + ", which is NOT NULL; send it too, or allow NULL there");
            }
        }
    }

    TField type(Field column) {
        return requireNonNull(types.get(column.getName()));
    }

    /** By its exact name, or else by the only one that differs in case alone. */
    Field find(String name) {
        List<String> alike = stored.containsKey(name)
                ? List.of(name)
                : stored.keySet().stream().filter(name::equalsIgnoreCase).toList();
        if (alike.size() != 1) {
            throw BackendException.invalid("The table has no column '" + name + "'"
                    + Spelling.suggestion(name, stored.keySet()) + "; leave it out, or add the column first");
        }
        return requireNonNull(stored.get(alike.get(0)));
    }

    /** Each at most once. */
    List<Field> findAll(List<String> names) {
        List<Field> found = names.stream().map(this::find).toList();
        if (found.stream().map(Field::getName).distinct().count() < found.size()) {
            throw BackendException.invalid("A column is named twice; name each once");
        }
        return found;
    }

    /** Empty if there is none. */
    List<String> primaryKey() {
        return entries.stream()
                .filter(ColumnPb::getPrimaryKey)
                .map(ColumnPb::getName)
                .toList();
    }

    /** The ids of the fields that have a column in a data file, in the order of those. From format 2.1 on, only the innermost do. */
    List<Integer> columnIds(List<Field> columns, boolean innermostOnly) {
        return Streams.stream(Traverser.<ColumnPb>forTree(entry -> byParent.get(entry.getId()))
                        .depthFirstPreOrder(Lists.transform(
                                columns,
                                column -> requireNonNull(byId.get(type(column).getId())))))
                .map(ColumnPb::getId)
                .filter(id -> !innermostOnly || !byParent.containsKey(id))
                .toList();
    }

    boolean hasListInStruct() {
        return entries.stream()
                .anyMatch(entry -> entry.getType().equals("struct") && hasList(byParent.get(entry.getId())));
    }

    /** The name of the column that a field is, or is part of. */
    String columnAround(int id) {
        ColumnPb entry = requireNonNull(byId.get(id));
        return entry.getParentId() == ColumnDeclarations.NO_PARENT
                ? entry.getName()
                : columnAround(entry.getParentId());
    }

    private static boolean hasList(List<ColumnPb> members) {
        return members.stream().anyMatch(member -> member.getType().matches("(large_)?list.*|map"));
    }

    private Field field(TField type, boolean nullable, boolean asStored) {
        if (type.getKind() == TTypeKind.UNSUPPORTED) {
            throw unwritable("column " + type.getName() + " holds blobs or an unknown type");
        }
        Map<String, String> metadata = new HashMap<>();
        Optional.ofNullable(byId.get(type.getId()))
                .ifPresent(entry ->
                        entry.getMetadataMap().forEach((key, value) -> metadata.put(key, value.toStringUtf8())));
        metadata.entrySet().removeIf(entry -> isUnprovenHint(entry.getKey(), entry.getValue()));
        boolean json = type.getKind() == TTypeKind.JSON;
        if (json) {
            metadata.put(JsonColumns.EXTENSION, JsonColumns.STORED);
        }
        boolean relaxed = asStored && nullable && type.getKind() == TTypeKind.STRUCT;
        return new Field(
                type.getName(),
                new FieldType(nullable, json ? ArrowType.LargeBinary.INSTANCE : ArrowTypes.type(type), null, metadata),
                ArrowTypes.children(type).stream()
                        .map(child -> field(child, relaxed || child.isNullable(), asStored))
                        .toList());
    }

    /** Such hints change only how values are laid out, and Lance 7 panics at some. So its writer gets just those on compression. */
    private static boolean isUnprovenHint(String key, String value) {
        return key.startsWith("lance-encoding:")
                && !(key + "=" + value).matches("lance-encoding:compression(=(none|lz4|zstd)|-level=(1?\\d|2[012]))");
    }

    private void requireWritable(ColumnPb column) {
        String type = column.getType();
        boolean nested = column.getParentId() != ColumnDeclarations.NO_PARENT;
        Optional<String> obstacle = Optional.empty();
        if (type.startsWith("dict:") || type.contains("bfloat16")) {
            obstacle = Optional.of("is a dictionary or holds bfloat16");
        } else if (type.startsWith("fixed_size_list:")
                && !type.matches("fixed_size_list:(u?int\\d+|halffloat|float|double):\\d+")) {
            obstacle = Optional.of("is a fixed-size list of something other than numbers");
        } else if (nested
                && (type.equals("json") || type.equals("null") || column.containsMetadata(JsonColumns.EXTENSION))) {
            obstacle = Optional.of("is JSON or of the null type, within a struct or list");
        } else if (column.containsMetadata("packed") || column.containsMetadata("lance-encoding:packed")) {
            obstacle = Optional.of("is a packed struct");
        } else if (column.getPrimaryKey() && (nested || !isKeyType(type))) {
            obstacle = Optional.of("is part of the primary key, and nested or JSON");
        }
        obstacle.ifPresent(reason -> {
            throw unwritable("column " + column.getName() + " " + reason);
        });
    }

    static boolean isKeyType(String logical) {
        return !logical.matches(".*list.*|struct|map|json|null");
    }

    static BackendException unwritable(String reason) {
        return BackendException.invalid("Squire is not proven to write this table correctly, because " + reason
                + "; write to its storage directly");
    }
}
