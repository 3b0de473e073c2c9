package io.squire.be.search;

import io.squire.be.lance.Snapshot;
import io.squire.be.text.Analyzer;
import io.squire.be.text.Highlighter;
import io.squire.be.text.TextQuery;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TTextClause;
import io.squire.thrift.TTextMatch;
import io.squire.thrift.TTextSearch;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;

/** Sets up {@code highlight} for a column, with the text analysis of that column's index. */
public final class Excerpts {
    private Excerpts() {}

    /** It marks the words that were searched for in this column, or if there are none, those searched for in any. */
    public static UnaryOperator<String> of(Snapshot snapshot, FieldPath column, TTextClause searched)
            throws IOException {
        Analyzer analyzer = new Analyzer(TextIndex.of(snapshot, column, new TTextSearch().setScan_unindexed(true))
                .settings());
        List<TTextMatch> all = TextSearch.matches(searched).toList();
        List<TTextMatch> own = all.stream()
                .filter(match ->
                        !match.isSetColumn() || match.getColumn().getPath().equals(column.names()))
                .toList();
        return new Highlighter(
                (own.isEmpty() ? all : own)
                        .stream().map(match -> new TextQuery(match, analyzer)).toList(),
                Highlighter.DEFAULT_CHARS)::excerpt;
    }
}
