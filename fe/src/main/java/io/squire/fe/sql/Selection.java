package io.squire.fe.sql;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Which rows, in which order. */
public record Selection(Optional<Expression> where, List<SortKey> order, long offset, OptionalLong limit) {
    public static final Selection ALL = new Selection(Optional.empty(), List.of(), 0, OptionalLong.empty());

    /** One key of ORDER BY. */
    public record SortKey(Expression value, boolean ascending, boolean nullsFirst) {}

    public boolean keepsFirstRow() {
        return offset == 0 && limit.orElse(1) > 0;
    }
}
