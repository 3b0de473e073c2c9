package io.squire.fe.sql;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** The tail of a SHOW statement: a pattern for its first column, or a selection. */
public record RowFilter(Optional<String> like, Selection selection) {
    public static final RowFilter NONE = new RowFilter(Optional.empty(), Selection.ALL);

    /** The same filter, with its pattern on another column. */
    public RowFilter likeOn(String column) {
        return like.map(pattern -> new RowFilter(
                        Optional.empty(),
                        new Selection(
                                Optional.of(new Expression.Like(
                                        new Expression.ColumnName(Name.of(column)), new Expression.Text(pattern))),
                                List.of(),
                                0,
                                OptionalLong.empty())))
                .orElse(this);
    }
}
