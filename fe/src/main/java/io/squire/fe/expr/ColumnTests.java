package io.squire.fe.expr;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.squire.common.index.FieldPath;
import io.squire.common.plan.Predicate;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Expression.Operator;
import io.squire.thrift.TTypeKind;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;

/** Gives the typed tests of one top-level column, which a backend can evaluate on a resident copy of it. */
record ColumnTests(String name, TTypeKind kind, Domain domain) {
    private static final ImmutableSet<TTypeKind> KINDS = Sets.immutableEnumSet(
            TTypeKind.BOOLEAN,
            TTypeKind.TINYINT,
            TTypeKind.SMALLINT,
            TTypeKind.INT,
            TTypeKind.BIGINT,
            TTypeKind.FLOAT,
            TTypeKind.DOUBLE,
            TTypeKind.DATE,
            TTypeKind.DATETIME,
            TTypeKind.TIMESTAMPTZ,
            TTypeKind.TEXT);

    /** Empty unless the term is the column as it is stored, in a type that has such tests. */
    static Optional<ColumnTests> of(FieldPath column, Term term) {
        return term.domain()
                .filter(any -> column.fields().size() == 1
                        && (KINDS.contains(column.leaf().getKind())
                                || (column.leaf().getKind() == TTypeKind.DECIMAL && fitsALong(any)))
                        && term.sql().equals(LanceSql.column(column)))
                .map(domain ->
                        new ColumnTests(column.leaf().getName(), column.leaf().getKind(), domain));
    }

    Optional<Predicate> comparing(Operator operator, Value value) {
        if (operator == Operator.EQUAL || operator == Operator.NOT_EQUAL) {
            return listing(List.of(value), operator == Operator.EQUAL);
        }
        if (kind == TTypeKind.TEXT) {
            return Optional.of(new Predicate.TextRange(
                    name,
                    value.text(),
                    operator == Operator.GREATER || operator == Operator.AT_LEAST,
                    operator == Operator.AT_LEAST || operator == Operator.AT_MOST));
        }
        if (domain instanceof Domain.Floating floats) {
            return Optional.of(
                    range(operator, BigInteger.valueOf(Predicate.keyOf(Domains.floating(value, floats.single()))), 1));
        }
        if (domain instanceof Domain.Finer finer) {
            Grid.Bound shown =
                    Grid.signed(Long.SIZE).fit(operator, finer.stored().steps().apply(value));
            return Optional.of(range(shown.operator(), shown.steps(), finer.width()));
        }
        return domain instanceof Domain.Stepped stepped
                ? Optional.of(stepped.grid().fit(operator, stepped.steps().apply(value)))
                        .map(bound -> range(bound.operator(), bound.steps(), 1))
                : Optional.empty();
    }

    /** IN, or NOT IN if it is not wanted. No value is NULL. */
    Optional<Predicate> listing(List<Value> values, boolean wanted) {
        if (kind == TTypeKind.TEXT) {
            return Optional.of(
                    new Predicate.TextIn(name, values.stream().map(Value::text).toList(), !wanted));
        }
        if (domain instanceof Domain.Floating floats) {
            return Optional.of(new Predicate.IntegerIn(
                    name,
                    values.stream()
                            .map(value -> Predicate.keyOf(Domains.floating(value, floats.single())))
                            .toList(),
                    !wanted));
        }
        if (!(domain instanceof Domain.Stepped stepped)) {
            return Optional.empty();
        }
        List<Long> keys = values.stream()
                .flatMap(value -> stepped.grid().exactly(stepped.steps().apply(value)).stream())
                .map(BigInteger::longValueExact)
                .toList();
        // Lance reads "= false" as a negation.
        return Optional.of(
                kind == TTypeKind.BOOLEAN && wanted && keys.equals(List.of(0L))
                        ? isTrue(false)
                        : new Predicate.IntegerIn(name, keys, !wanted));
    }

    Predicate isTrue(boolean wanted) {
        return new Predicate.IntegerIn(name, List.of(1L), !wanted);
    }

    Predicate isNull(boolean wanted) {
        return new Predicate.IsNull(name, !wanted);
    }

    private static boolean fitsALong(Domain domain) {
        return domain instanceof Domain.Stepped stepped && stepped.grid().max().bitLength() < Long.SIZE;
    }

    /** The bound stands for so many stored integers. */
    private Predicate range(Operator operator, BigInteger bound, long width) {
        boolean after = operator == Operator.GREATER || operator == Operator.AT_MOST;
        BigInteger border = bound.add(after ? BigInteger.ONE : BigInteger.ZERO).multiply(BigInteger.valueOf(width));
        Grid longs = Grid.signed(Long.SIZE);
        boolean above = operator == Operator.GREATER || operator == Operator.AT_LEAST;
        BigInteger least = above ? border.max(longs.min()) : longs.min();
        BigInteger most = above ? longs.max() : border.subtract(BigInteger.ONE).min(longs.max());
        return least.compareTo(most) > 0
                ? new Predicate.IntegerIn(name, List.of(), false)
                : new Predicate.IntegerRange(name, least.longValueExact(), most.longValueExact());
    }
}
