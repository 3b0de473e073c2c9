package io.squire.fe.query;

import io.squire.fe.error.SqlException;
import io.squire.thrift.TTypeKind;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * A value that depends on the row, in Lance's SQL.
 *
 * @param label names it in messages
 * @param domain empty if its values cannot be compared
 */
record Term(String sql, String label, Family family, Optional<Domain> domain) {
    /** Types that mix in arithmetic and comparisons. */
    enum Family {
        INTEGER,
        FRACTION,
        TEXT,
        BOOLEAN,
        BINARY,
        DAY_OR_MOMENT,
        TIME,
        OTHER;

        static Family of(TTypeKind kind) {
            return switch (kind) {
                case TINYINT, SMALLINT, INT, BIGINT, LARGEINT -> INTEGER;
                case FLOAT, DOUBLE, DECIMAL -> FRACTION;
                case TEXT -> TEXT;
                case BOOLEAN -> BOOLEAN;
                case VARBINARY -> BINARY;
                case DATE, DATETIME, TIMESTAMPTZ -> DAY_OR_MOMENT;
                case TIME -> TIME;
                case JSON, ARRAY, STRUCT, MAP, NULL_TYPE, UNSUPPORTED -> OTHER;
            };
        }

        boolean isNumeric() {
            return this == INTEGER || this == FRACTION;
        }

        boolean comparesWith(Family other) {
            return this != OTHER && (this == other || (isNumeric() && other.isNumeric()));
        }
    }

    /** Applies the domain, naming this term in its refusals. */
    <T> T inDomain(Function<Domain, T> use) {
        Domain known = domain.orElseThrow(
                () -> SqlException.generic("Cannot compare " + label + "; only IS NULL applies to it"));
        try {
            return use.apply(known);
        } catch (SqlException e) {
            throw new SqlException(e.code(), "Cannot compare " + label + ": " + e.getMessage(), e);
        }
    }

    Term require(Predicate<Family> allowed, String user) {
        if (!allowed.test(family)) {
            throw SqlException.generic(user + " does not apply to " + label);
        }
        return this;
    }
}
