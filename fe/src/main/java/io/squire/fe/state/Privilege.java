package io.squire.fe.state;

import io.squire.fe.error.SqlException;
import java.util.Locale;
import java.util.Set;

/** What a grant allows. The names are part of the stored format. */
public enum Privilege {
    SHOW,
    SELECT,
    ALTER,
    LOAD,
    CREATE,
    DROP,
    ADMIN;

    /** Reads Doris's spelling, such as SELECT_PRIV, or the bare word. ALL leaves ADMIN out, as in Doris, and also the rights to write, which no script that says it has meant. */
    public static Set<Privilege> parse(String word) {
        return switch (word.toUpperCase(Locale.ROOT).replaceFirst("_PRIV$", "")) {
            case "SHOW", "SHOW_VIEW" -> Set.of(SHOW);
            case "SELECT", "READ_ONLY" -> Set.of(SELECT);
            case "ALTER" -> Set.of(ALTER);
            case "LOAD" -> Set.of(LOAD);
            case "CREATE" -> Set.of(CREATE);
            case "DROP" -> Set.of(DROP);
            case "ADMIN" -> Set.of(ADMIN);
            case "ALL" -> Set.of(SHOW, SELECT, ALTER);
            default ->
                throw SqlException.generic(
                        "Unknown privilege '" + word
                                + "'; there are SHOW_PRIV, SELECT_PRIV, ALTER_PRIV, LOAD_PRIV, CREATE_PRIV, DROP_PRIV, ADMIN_PRIV and ALL");
        };
    }

    public String spelling() {
        return this + "_PRIV";
    }

    /** The lowest format level that has it. */
    int level() {
        return this == LOAD || this == CREATE || this == DROP ? 3 : 1;
    }

    /** Whoever may use a thing may also see it. */
    boolean includes(Privilege other) {
        return this == other || this == ADMIN || other == SHOW;
    }
}
