package io.squire.fe.http.lance;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import io.squire.common.arrow.ArrowTypes;
import io.squire.fe.error.SqlException;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Reads a type in Lance's JSON, which {@link JsonSchema} writes. */
final class JsonTypes {
    private JsonTypes() {}

    static Field field(String name, boolean nullable, Fields type) {
        String logical = type.required("type");
        List<Field> children = type.list("fields").stream()
                .map(Fields::new)
                .map(child -> field(
                        child.required("name"),
                        child.flag("nullable", true),
                        child.object("type").orElseThrow(() -> Fields.wrong("type", "an object"))))
                .toList();
        return new Field(
                name,
                new FieldType(
                        nullable,
                        arrowType(
                                logical, Ints.saturatedCast(type.count("length").orElse(0L))),
                        null),
                children);
    }

    private static ArrowType arrowType(String name, int length) {
        // The namespace specification has Arrow's names for some.
        String logical = Map.of(
                        "utf8",
                        "string",
                        "large_utf8",
                        "large_string",
                        "float16",
                        "halffloat",
                        "float32",
                        "float",
                        "float64",
                        "double",
                        "boolean",
                        "bool",
                        "fixed_size_binary",
                        "fixed_size_binary:" + length)
                .getOrDefault(name, name);
        List<String> parts = Splitter.on(':').splitToList(logical);
        try {
            TField type = new TField()
                    .setLogical_type(logical)
                    .setDimension(length)
                    .setKind(
                            parts.size() > 2 && !parts.get(2).equals("-")
                                    ? TTypeKind.TIMESTAMPTZ
                                    : TTypeKind.UNSUPPORTED);
            if (parts.get(0).equals("decimal")) {
                type.setPrecision(Integer.parseInt(parts.get(2))).setScale(Integer.parseInt(parts.get(3)));
            }
            ArrowType known = ArrowTypes.type(type);
            if (!(known instanceof ArrowType.Null)) {
                return known;
            }
        } catch (IndexOutOfBoundsException | NumberFormatException e) {
            // As below.
        }
        throw SqlException.generic("Unknown type '" + name + "'; name it as the table's description would");
    }
}
