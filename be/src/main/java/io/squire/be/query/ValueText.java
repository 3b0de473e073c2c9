package io.squire.be.query;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.squire.be.dataset.Span;
import io.squire.thrift.TTypeKind;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import org.apache.arrow.vector.complex.StructVector;
import org.jspecify.annotations.Nullable;

/** Prints values in MySQL's text form. Arrays, structs and maps are written as JSON is. */
final class ValueText {
    private final ScalarText scalars;

    ValueText(ZoneId zone) {
        this.scalars = new ScalarText(zone);
    }

    /** Null for NULL. */
    byte @Nullable [] of(Cell encoded) {
        Cell cell = encoded.decoded();
        if (cell.isNull()) {
            return null;
        }
        return switch (cell.type().getKind()) {
            case TEXT, JSON, VARBINARY -> ScalarText.bytes(cell);
            case ARRAY, STRUCT, MAP -> {
                StringBuilder out = new StringBuilder();
                append(cell, out);
                yield out.toString().getBytes(StandardCharsets.UTF_8);
            }
            default -> scalars.of(cell).getBytes(StandardCharsets.UTF_8);
        };
    }

    private void append(Cell cell, StringBuilder out) {
        if (cell.isNull()) {
            out.append("null");
            return;
        }
        switch (cell.type().getKind()) {
            case ARRAY, MAP -> appendElements(cell, out);
            case STRUCT -> appendStruct(cell, out);
            case BOOLEAN -> out.append(cell.vector().getObject(cell.index()));
            case TEXT, VARBINARY, DATE, TIME, DATETIME, TIMESTAMPTZ -> quote(scalars.of(cell), out);
            default -> out.append(scalars.of(cell));
        }
    }

    private void appendElements(Cell cell, StringBuilder out) {
        boolean map = cell.type().getKind() == TTypeKind.MAP;
        Span span = Span.of(cell.vector(), cell.index());
        out.append(map ? '{' : '[');
        for (int i = span.start(); i < span.end(); i++) {
            out.append(i == span.start() ? "" : ", ");
            if (map) {
                StructVector entries = (StructVector) span.elements();
                Cell key = cell.inner(0, entries.getChildByOrdinal(0), i);
                if (key.type().isSetChildren()) {
                    append(key, out);
                } else {
                    quote(scalars.of(key), out);
                }
                append(cell.inner(1, entries.getChildByOrdinal(1), i), out.append(':'));
            } else {
                append(cell.inner(0, span.elements(), i), out);
            }
        }
        out.append(map ? '}' : ']');
    }

    private void appendStruct(Cell cell, StringBuilder out) {
        out.append('{');
        for (int i = 0; i < cell.type().getChildrenSize(); i++) {
            quote(cell.type().getChildren().get(i).getName(), out.append(i == 0 ? "" : ", "));
            append(cell.inner(i, ((StructVector) cell.vector()).getChildByOrdinal(i), cell.index()), out.append(':'));
        }
        out.append('}');
    }

    private static void quote(String text, StringBuilder out) {
        JsonStringEncoder.getInstance().quoteAsString(text, out.append('"'));
        out.append('"');
    }
}
