package io.squire.fe.expr;

import io.squire.fe.error.SqlException;
import java.util.Optional;
import java.util.function.Function;

/**
 * A value that depends on the row, in Lance's SQL.
 *
 * @param sql what its domain compares with constants
 * @param label names it in messages
 * @param domain empty if its values cannot be compared
 */
record Term(String sql, String label, Optional<Domain> domain, Form form) {
    /** The value as arithmetic, functions and comparisons with other terms take it. */
    sealed interface Form permits Quantity, Plain, Opaque {}

    /** Compares as it is with others of its family. Days and times are in microseconds. */
    record Plain(Family family, String sql) implements Form {}

    /** Only IS NULL applies. */
    record Opaque() implements Form {}

    /** Types that compare with each other. */
    enum Family {
        TEXT,
        BOOLEAN,
        BINARY,
        TIME,
        /** Dates and datetimes. */
        WALL_CLOCK,
        INSTANT
    }

    static Term of(String sql, String label, Domain domain, Form form) {
        return new Term(sql, label, Optional.of(domain), form);
    }

    static Term text(String sql, String label) {
        return of(sql, label, Domains.TEXT, new Plain(Family.TEXT, sql));
    }

    static Term computed(Quantity number) {
        return of(number.comparable(), "a number", number.domain(), number);
    }

    /** Applies the domain, naming this term in its refusals. */
    <T> T inDomain(Function<Domain, T> use) {
        Domain known = domain.orElseThrow(
                () -> SqlException.generic("Cannot compare " + label + "; only IS NULL applies to it in Lance"));
        try {
            return use.apply(known);
        } catch (SqlException e) {
            throw new SqlException(e.code(), "Cannot compare " + label + ": " + e.getMessage(), e);
        }
    }

    boolean is(Family family) {
        return form instanceof Plain plain && plain.family == family;
    }

    String asText(String user) {
        if (!is(Family.TEXT)) {
            throw unfit(user);
        }
        return sql;
    }

    Quantity asNumber(String user) {
        if (form instanceof Quantity number) {
            return number;
        }
        throw unfit(user);
    }

    private SqlException unfit(String user) {
        return SqlException.generic(user + " does not apply to " + label);
    }
}
