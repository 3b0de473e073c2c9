package io.squire.fe.expr;

import com.google.common.collect.Lists;
import io.squire.fe.sql.Expression.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A condition in Lance's SQL. Where the condition that it stands for is NULL, it may be false.
 *
 * @param limit set if it bounds a term on one side
 * @param negated whether an index may answer a part of it by the rows that it does not find
 */
record Clause(String sql, Optional<Limit> limit, boolean negated) {
    /** Lance recurses along a chain of AND or OR, so a long one becomes a tree. */
    private static final int MAX_CHAIN = 4;

    /** @param sql what is enough of the clause once the term is bounded on its other side too */
    record Limit(String term, boolean lower, String sql) {}

    static Clause of(String sql) {
        return of(sql, false);
    }

    static Clause of(String sql, boolean negated) {
        return new Clause(sql, Optional.empty(), negated);
    }

    static Clause comparing(String term, Operator operator, String literal) {
        String sql = term + " " + operator.symbol() + " " + literal;
        // Lance turns a comparison with false into NOT.
        boolean negated = operator == Operator.NOT_EQUAL || literal.equals("false");
        return switch (operator) {
            case EQUAL, NOT_EQUAL -> of(sql, negated);
            case GREATER, AT_LEAST -> new Clause(sql, Optional.of(new Limit(term, true, sql)), negated);
            case LESS, AT_MOST -> new Clause(sql, Optional.of(new Limit(term, false, sql)), negated);
        };
    }

    /** Has this outcome for every value but NULL. */
    static Clause always(String term, boolean outcome) {
        return of(outcome ? term + " IS NOT NULL" : "false", true);
    }

    static Clause listed(String term, List<String> literals, boolean wanted) {
        if (literals.isEmpty()) {
            return always(term, !wanted);
        }
        String list = " IN (" + String.join(", ", literals) + ")";
        // Lance simplifies "x NOT IN (1) OR x NOT IN (2)" to true, also for NULL, unless that is ruled out here.
        return wanted
                ? of(term + list, literals.contains("false"))
                : all(List.of(of(term + " NOT" + list), always(term, true)));
    }

    /** Puts the two limits of a term side by side, since only then does an index read just what lies between. */
    static Clause all(List<Clause> parts) {
        List<Clause> paired = new ArrayList<>();
        for (Clause part : parts) {
            int other = Lists.transform(paired, part::closes).indexOf(true);
            if (other < 0) {
                paired.add(part);
            } else {
                paired.set(
                        other,
                        of(
                                "(" + paired.get(other).limit.orElseThrow().sql + " AND " + part.limit.orElseThrow().sql
                                        + ")",
                                paired.get(other).negated || part.negated));
            }
        }
        return joined(paired, " AND ");
    }

    static Clause any(List<Clause> parts) {
        return joined(parts, " OR ");
    }

    /** For a comparison of two terms, which no index serves. */
    Clause withoutLimit() {
        return of(sql, negated);
    }

    private boolean closes(Clause other) {
        return limit.flatMap(ours ->
                        other.limit.filter(theirs -> theirs.lower != ours.lower && theirs.term.equals(ours.term)))
                .isPresent();
    }

    private static Clause joined(List<Clause> parts, String word) {
        List<Clause> level = parts;
        while (level.size() > 1) {
            level = Lists.partition(level, MAX_CHAIN).stream()
                    .map(chain -> of(
                            "(" + String.join(word, Lists.transform(chain, Clause::sql)) + ")",
                            chain.stream().anyMatch(Clause::negated)))
                    .toList();
        }
        return level.get(0);
    }
}
