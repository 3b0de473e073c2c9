package io.squire.common.plan;

import com.google.common.collect.Lists;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TIntegerIn;
import io.squire.thrift.TIntegerRange;
import io.squire.thrift.TNullTest;
import io.squire.thrift.TOpaqueTest;
import io.squire.thrift.TPredicate;
import io.squire.thrift.TTextIn;
import io.squire.thrift.TTextRange;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A condition that is pushed down to a backend.
 *
 * @param sql in Lance's dialect. It is only handed to Lance and shown by EXPLAIN; every decision goes by the predicate
 */
public record Filter(String sql, Predicate predicate) {
    /**
     * Empty if the request has no filter.
     *
     * @param predicate null from a frontend of 0.2.0, during a rolling upgrade
     * @param columns the top-level columns that it can name
     */
    public static Optional<Filter> fromWire(
            @Nullable String sql, @Nullable TPredicate predicate, List<String> columns) {
        if (sql == null) {
            return Optional.empty();
        }
        if (predicate != null) {
            return Optional.of(new Filter(sql, fromWire(predicate)));
        }
        // Too many columns and a needless negation each cost only speed.
        List<List<String>> possible = columns.stream()
                .filter(name -> sql.contains(name.replace("`", "``")))
                .map(List::of)
                .toList();
        return Optional.of(new Filter(sql, new Predicate.Opaque(possible, true)));
    }

    public TPredicate wirePredicate() {
        return toWire(predicate);
    }

    /** Whether it reads a column or member, one within it, or a struct around it. Like Lance, it ignores case. */
    public boolean reads(List<String> path) {
        return predicate.paths().stream().anyMatch(read -> {
            for (int depth = 0; depth < Math.min(read.size(), path.size()); depth++) {
                if (!read.get(depth).equalsIgnoreCase(path.get(depth))) {
                    return false;
                }
            }
            return true;
        });
    }

    private static TPredicate toWire(Predicate predicate) {
        if (predicate instanceof Predicate.IntegerRange range) {
            return TPredicate.integer_range(new TIntegerRange(range.column(), range.least(), range.most()));
        } else if (predicate instanceof Predicate.IntegerIn in) {
            return TPredicate.integer_in(new TIntegerIn(in.column(), in.values(), in.negated()));
        } else if (predicate instanceof Predicate.TextIn in) {
            return TPredicate.text_in(new TTextIn(in.column(), in.values(), in.negated()));
        } else if (predicate instanceof Predicate.TextRange range) {
            return TPredicate.text_range(
                    new TTextRange(range.column(), range.bound(), range.above(), range.included()));
        } else if (predicate instanceof Predicate.IsNull test) {
            return TPredicate.is_null(new TNullTest(test.column(), test.negated()));
        } else if (predicate instanceof Predicate.Opaque test) {
            return TPredicate.opaque(
                    new TOpaqueTest(test.paths().stream().map(TColumnRef::new).toList(), test.negated()));
        }
        List<TPredicate> parts = predicate.parts().stream().map(Filter::toWire).toList();
        return predicate instanceof Predicate.All ? TPredicate.all_of(parts) : TPredicate.any_of(parts);
    }

    private static Predicate fromWire(TPredicate wire) {
        return switch (wire.getSetField()) {
            case ALL_OF -> new Predicate.All(fromWire(wire.getAll_of()));
            case ANY_OF -> new Predicate.Any(fromWire(wire.getAny_of()));
            case INTEGER_RANGE -> {
                TIntegerRange range = wire.getInteger_range();
                yield new Predicate.IntegerRange(range.getColumn(), range.getLeast(), range.getMost());
            }
            case INTEGER_IN -> {
                TIntegerIn in = wire.getInteger_in();
                yield new Predicate.IntegerIn(in.getColumn(), in.getValues(), in.isNegated());
            }
            case TEXT_IN -> {
                TTextIn in = wire.getText_in();
                yield new Predicate.TextIn(in.getColumn(), in.getValues(), in.isNegated());
            }
            case TEXT_RANGE -> {
                TTextRange range = wire.getText_range();
                yield new Predicate.TextRange(range.getColumn(), range.getBound(), range.isAbove(), range.isIncluded());
            }
            case IS_NULL ->
                new Predicate.IsNull(
                        wire.getIs_null().getColumn(), wire.getIs_null().isNegated());
            case OPAQUE ->
                new Predicate.Opaque(
                        List.copyOf(Lists.transform(wire.getOpaque().getColumns(), TColumnRef::getPath)),
                        wire.getOpaque().isNegated());
        };
    }

    private static List<Predicate> fromWire(List<TPredicate> parts) {
        return parts.stream().map(Filter::fromWire).toList();
    }
}
