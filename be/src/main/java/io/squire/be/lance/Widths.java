package io.squire.be.lance;

import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Estimates a row's bytes without reading any. */
public final class Widths {
    /** Stands in for a value whose size varies. */
    private static final int TYPICAL_BYTES = 16;

    private static final Pattern BITS = Pattern.compile("(?:u?int<|float|decimal<)(\\d+).*");

    private Widths() {}

    public static long byTypes(List<TField> columns) {
        return columns.stream().mapToLong(Widths::byType).sum();
    }

    /** Puts all that a table's files hold beyond its types down to these columns, if any of them varies in size. */
    public static long atMost(Layout table, List<TField> columns) {
        long stored = table.storedBytes() / Math.max(1, table.storedRows());
        return byTypes(columns)
                + (columns.stream().anyMatch(Widths::varies) ? Math.max(0, stored - byTypes(table.schema())) : 0);
    }

    private static boolean varies(TField field) {
        return field.isSetChildren()
                ? (field.getKind() != TTypeKind.STRUCT && !field.isSetDimension())
                        || field.getChildren().stream().anyMatch(Widths::varies)
                : Set.of(TTypeKind.TEXT, TTypeKind.JSON, TTypeKind.VARBINARY).contains(field.getKind());
    }

    private static long byType(TField field) {
        if (field.isSetChildren()) {
            return Math.max(1, field.getDimension()) * byTypes(field.getChildren());
        }
        Matcher bits = BITS.matcher(field.getNative_type());
        return bits.matches() ? Long.parseLong(bits.group(1)) / Byte.SIZE : TYPICAL_BYTES;
    }
}
