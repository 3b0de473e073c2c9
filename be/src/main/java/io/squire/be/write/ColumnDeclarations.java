package io.squire.be.write;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import com.google.protobuf.ByteString;
import io.squire.be.error.BackendException;
import io.squire.be.proto.ColumnPb;
import io.squire.be.rows.JsonColumns;
import io.squire.be.rows.TypeNames;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Turns Arrow fields into the entries that declare columns in a manifest. */
final class ColumnDeclarations {
    static final int NO_PARENT = -1;
    static final String PRIMARY_KEY = "lance-schema:unenforced-primary-key";

    private static final ImmutableSet<String> RESERVED = ImmutableSet.of(
            "_rowid", "_rowaddr", "_rowoffset", "_row_created_at_version", "_row_last_updated_at_version");
    private static final int PLAIN = 1;
    private static final int VARIABLE_WIDTH = 2;

    private final List<ColumnPb> entries = new ArrayList<>();
    private final int firstId;

    private ColumnDeclarations(int firstId) {
        this.firstId = firstId;
    }

    /** Parents come before their children. */
    static List<ColumnPb> of(List<Field> fields, int firstId) {
        ColumnDeclarations declarations = new ColumnDeclarations(firstId);
        fields.forEach(field -> declarations.add(field, NO_PARENT));
        return declarations.entries;
    }

    static Schema schema(byte[] message) {
        return Schema.deserializeMessage(ByteBuffer.wrap(message));
    }

    static Map<String, ByteString> metadata(Map<String, String> texts) {
        return Maps.transformValues(texts, ByteString::copyFromUtf8);
    }

    /** Throws unless Lance and LanceDB can name each column. */
    static void requireNames(List<ColumnPb> columns) {
        Set<List<Object>> seen = new HashSet<>();
        for (ColumnPb column : columns) {
            String name = column.getName();
            if (column.getParentId() == NO_PARENT
                    && (name.isEmpty() || name.contains(".") || name.contains("`") || RESERVED.contains(name))) {
                throw BackendException.invalid(
                        "A column cannot be named '" + name
                                + "'; choose a name without a dot or a backtick that is not one of Lance's own, such as _rowid");
            }
            if (!seen.add(List.of(column.getParentId(), name))) {
                throw BackendException.invalid("Two columns would be named " + name + "; rename one");
            }
        }
        if (columns.isEmpty() || columns.size() > TableColumns.MAX_FIELDS) {
            throw BackendException.invalid("A table has from 1 to " + TableColumns.MAX_FIELDS + " columns and members");
        }
    }

    private void add(Field field, int parent) {
        String type = TypeNames.logical(field)
                .orElseThrow(() -> BackendException.invalid(
                        "Squire does not write columns of type %s, as %s is; convert it, or write to the table's storage directly"
                                .formatted(TypeNames.of(field), field.getName())));
        Map<String, String> metadata = new HashMap<>(field.getMetadata());
        if (JsonColumns.isJson(field)) {
            metadata.put(JsonColumns.EXTENSION, JsonColumns.STORED);
        }
        ColumnPb column = ColumnPb.newBuilder()
                .setName(Strings.nullToEmpty(field.getName()))
                .setId(firstId + entries.size())
                .setParentId(parent)
                .setType(type)
                .setNullable(field.isNullable())
                .setEncoding(
                        type.matches("(large_)?(string|binary)|json")
                                ? VARIABLE_WIDTH
                                : type.matches("struct|map|null") ? 0 : PLAIN)
                .putAllMetadata(metadata(metadata))
                .setPrimaryKey(metadata.getOrDefault(PRIMARY_KEY, "").matches("(?i)true|1|yes")
                        || metadata.containsKey(PRIMARY_KEY + ":position"))
                .setPrimaryKeyPosition(Objects.requireNonNullElse(
                        Ints.tryParse(metadata.getOrDefault(PRIMARY_KEY + ":position", "")), 0))
                .build();
        if (column.getPrimaryKey() && column.getNullable()) {
            throw BackendException.invalid(
                    "Column " + field.getName() + " is part of the primary key; declare it NOT NULL");
        }
        entries.add(column);
        // The elements of a vector are part of its type.
        if (!(field.getType() instanceof ArrowType.FixedSizeList)) {
            field.getChildren().forEach(child -> add(child, column.getId()));
        }
    }
}
