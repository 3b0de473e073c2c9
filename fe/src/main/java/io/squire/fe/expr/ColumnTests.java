package io.squire.fe.expr;

import io.squire.common.index.FieldPath;
import io.squire.common.plan.Predicate;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Expression.Operator;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.Optional;

/** Recognises the comparisons with constants that a backend can evaluate on a resident column. */
final class ColumnTests {
    private ColumnTests() {}

    static Optional<Predicate> comparing(FieldPath column, Operator operator, Value value) {
        if (operator == Operator.EQUAL || operator == Operator.NOT_EQUAL) {
            return listing(column, List.of(value), operator == Operator.EQUAL);
        }
        if (!isInteger(column) || !value.isBigint()) {
            return Optional.empty();
        }
        String name = column.leaf().getName();
        long bound = value.toNumber().longValueExact();
        return Optional.ofNullable(
                switch (operator) {
                    case LESS ->
                        bound == Long.MIN_VALUE ? null : new Predicate.IntegerRange(name, Long.MIN_VALUE, bound - 1);
                    case GREATER ->
                        bound == Long.MAX_VALUE ? null : new Predicate.IntegerRange(name, bound + 1, Long.MAX_VALUE);
                    case AT_MOST -> new Predicate.IntegerRange(name, Long.MIN_VALUE, bound);
                    default -> new Predicate.IntegerRange(name, bound, Long.MAX_VALUE);
                });
    }

    /** IN, or NOT IN if it is not wanted. */
    static Optional<Predicate> listing(FieldPath column, List<Value> values, boolean wanted) {
        String name = column.leaf().getName();
        if (isInteger(column) && values.stream().allMatch(Value::isBigint)) {
            return Optional.of(new Predicate.IntegerIn(
                    name,
                    values.stream()
                            .map(value -> value.toNumber().longValueExact())
                            .toList(),
                    !wanted));
        }
        boolean isText = column.fields().size() == 1 && column.leaf().getKind() == TTypeKind.TEXT;
        return isText && wanted && values.stream().allMatch(Value.Text.class::isInstance)
                ? Optional.of(new Predicate.TextIn(
                        name, values.stream().map(Value::text).toList()))
                : Optional.empty();
    }

    private static boolean isInteger(FieldPath column) {
        return column.fields().size() == 1 && column.leaf().getNative_type().startsWith("int<");
    }
}
