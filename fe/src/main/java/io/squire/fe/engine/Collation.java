package io.squire.fe.engine;

import io.squire.fe.error.SqlException;
import io.squire.thrift.TTypeKind;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** How text compares. Where two meet, the later one here decides. */
enum Collation {
    /** Constants, and the frontend's listings. */
    CASELESS,
    /** What comes from a table. */
    BYTES,
    STATED_CASELESS,
    STATED_BYTES;

    static Collation named(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        if (lower.endsWith("_ci")) {
            return STATED_CASELESS;
        }
        if (lower.equals("binary") || lower.endsWith("_bin") || lower.endsWith("_cs")) {
            return STATED_BYTES;
        }
        throw SqlException.generic("Unknown collation '" + name + "'; use utf8mb4_bin or utf8mb4_general_ci");
    }

    static Collation of(List<Typed> values) {
        return values.stream()
                .map(Typed::collation)
                .max(Comparator.naturalOrder())
                .orElse(CASELESS);
    }

    boolean ignoresCase() {
        return this == CASELESS || this == STATED_CASELESS;
    }

    /** What to compare or sort in place of the value. */
    Typed key(Typed value) {
        return ignoresCase() && value.type().is(TTypeKind.TEXT) ? CaseMapping.LOWER.apply(value) : Json.sortKey(value);
    }
}
