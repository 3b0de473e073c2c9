package io.squire.be.manifest;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimaps;
import io.squire.thrift.TField;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Builds the tree of columns from a manifest's flat list of fields. */
final class SchemaReader {
    /** Deeper types are unsupported. It keeps a schema within Thrift's limit on nesting. */
    private static final int MAX_DEPTH = 24;

    private static final int NAME = 2;
    private static final int ID = 3;
    private static final int PARENT_ID = 4;
    private static final int LOGICAL_TYPE = 5;
    private static final int NULLABLE = 6;
    private static final int METADATA = 10;

    private final ImmutableListMultimap<Integer, Proto> byParent;

    private SchemaReader(List<Proto> fields) {
        byParent = Multimaps.index(fields, field -> (int) field.number(PARENT_ID));
    }

    static List<TField> read(List<Proto> fields) {
        return new SchemaReader(fields).children(-1, 0);
    }

    static Optional<String> firstFatal(Stream<Proto> fields) {
        return fields.filter(field -> ColumnTypes.crashesLance(field.text(LOGICAL_TYPE)))
                .map(field -> field.text(NAME) + " of type " + field.text(LOGICAL_TYPE))
                .findFirst();
    }

    private List<TField> children(int parentId, int depth) {
        return byParent.get(parentId).stream().map(field -> field(field, depth)).toList();
    }

    private TField field(Proto field, int depth) {
        int id = (int) field.number(ID);
        return type(field, id, depth).setId(id).setName(field.text(NAME)).setNullable(field.number(NULLABLE) != 0);
    }

    private TField type(Proto field, int id, int depth) {
        if (depth == MAX_DEPTH) {
            return ColumnTypes.unsupported("nested");
        }
        if (field.lookUp(METADATA, "lance-encoding:blob").isPresent()) {
            return ColumnTypes.unsupported("blob");
        }
        String logical = field.text(LOGICAL_TYPE);
        String extension = field.lookUp(METADATA, "ARROW:extension:name").orElse("");
        return switch (extension) {
            case "" -> ColumnTypes.of(logical, children(id, depth + 1));
            case "arrow.json", "lance.json" -> ColumnTypes.of("json", List.of());
            case "lance.bfloat16" -> ColumnTypes.of(extension, List.of());
            default -> ColumnTypes.unsupported("extension");
        };
    }
}
