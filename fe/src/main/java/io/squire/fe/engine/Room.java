package io.squire.fe.engine;

import io.squire.fe.sql.Expression;
import io.squire.thrift.TTypeKind;
import java.util.stream.Stream;

/** Has the engine ask for room before a function copies long values, which a join or a subquery may repeat for many rows. */
final class Room {
    private static final int SHORT_CONSTANT = 4096;
    private static final int ELEMENT_BYTES = 16;

    private Room() {}

    static boolean isLong(SqlType type) {
        return Stream.of(TTypeKind.TEXT, TTypeKind.VARBINARY, TTypeKind.JSON, TTypeKind.ARRAY)
                .anyMatch(type::is);
    }

    /**
     * An argument that is itself computed has asked already.
     *
     * @param inCondition where the engine must stay free to move the check, or it would not find its joins
     */
    static Typed forArgument(Expression source, Typed value, boolean inCondition) {
        boolean named = source instanceof Expression.ColumnName;
        String size = value.constantText()
                .filter(text -> text.length() > SHORT_CONSTANT)
                .map(text -> Integer.toString(text.length()))
                .orElse(
                        !isLong(value.type())
                                        || !(named
                                                || source instanceof Expression.Subquery
                                                || source instanceof Expression.Window)
                                ? ""
                                : size(value));
        return size.isEmpty()
                ? value
                : new Typed(
                        "(CASE WHEN " + (named && inCondition ? "room_for(" : "room_for_each(") + size + ") THEN "
                                + value.sql() + " END)",
                        value.type(),
                        value.collation(),
                        value.literal());
    }

    private static String size(Typed value) {
        return value.type().is(TTypeKind.ARRAY)
                ? ELEMENT_BYTES + " * len(" + value.sql() + ")"
                : (value.type().is(TTypeKind.VARBINARY) ? "octet_length(" : "strlen(") + value.sql() + ")";
    }
}
