package io.squire.be.manifest;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimaps;
import com.google.protobuf.ByteString;
import io.squire.be.proto.ColumnPb;
import io.squire.thrift.TField;
import java.util.List;
import java.util.Optional;

/** Builds the tree of columns from a manifest's flat list of fields. */
public final class SchemaReader {
    /** Deeper types are unsupported. It keeps a schema within Thrift's limit on nesting. */
    private static final int MAX_DEPTH = 24;

    private final ImmutableListMultimap<Integer, ColumnPb> byParent;

    private SchemaReader(List<ColumnPb> fields) {
        byParent = Multimaps.index(fields, ColumnPb::getParentId);
    }

    public static List<TField> read(List<ColumnPb> fields) {
        return new SchemaReader(fields).children(-1, 0);
    }

    static Optional<String> firstFatal(List<ColumnPb> fields) {
        return fields.stream()
                .filter(field -> ColumnTypes.crashesLance(field.getType()))
                .map(field -> field.getName() + " of type " + field.getType())
                .findFirst();
    }

    private List<TField> children(int parentId, int depth) {
        return byParent.get(parentId).stream().map(field -> field(field, depth)).toList();
    }

    private TField field(ColumnPb field, int depth) {
        int id = field.getId();
        return type(field, id, depth).setId(id).setName(field.getName()).setNullable(field.getNullable());
    }

    private TField type(ColumnPb field, int id, int depth) {
        if (depth == MAX_DEPTH) {
            return ColumnTypes.unsupported("nested");
        }
        if (field.containsMetadata("lance-encoding:blob")) {
            return ColumnTypes.unsupported("blob");
        }
        String logical = field.getType();
        String extension = field.getMetadataOrDefault("ARROW:extension:name", ByteString.EMPTY)
                .toStringUtf8();
        return switch (extension) {
            case "" -> ColumnTypes.of(logical, children(id, depth + 1));
            case "arrow.json", "lance.json" -> ColumnTypes.of("json", List.of());
            case "lance.bfloat16" -> ColumnTypes.of(extension, List.of());
            default -> ColumnTypes.unsupported("extension");
        };
    }
}
