package io.squire.fe.query;

import io.squire.common.index.FieldPath;
import io.squire.common.index.TextOptions;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.TableScope;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TField;
import io.squire.thrift.TTextClause;
import io.squire.thrift.TTextMatch;
import io.squire.thrift.TTypeKind;
import java.util.List;

/** Makes the matches of one text search, and keeps them within its limits. */
final class TextClauses {

    private static final int MAX_MATCHES = 256;

    private final TableScope table;
    private int matches;

    TextClauses(TableScope table) {
        this.table = table;
    }

    TableScope table() {
        return table;
    }

    /** A match that still lacks its words. */
    TTextMatch column(String name) {
        return column(SearchOptions.column(name, table));
    }

    TTextMatch column(FieldPath column) {
        TField leaf = column.leaf();
        if ((leaf.getKind() == TTypeKind.ARRAY ? leaf.getChildren().get(0) : leaf).getKind() != TTypeKind.TEXT) {
            throw SqlException.generic(column.dotted() + " is " + leaf.getSql_type()
                    + ", but the search needs a column of text, or a list of texts");
        }
        return new TTextMatch("").setColumn(new TColumnRef(column.names()));
    }

    /** The match in the best of the columns, with their boosts. */
    TTextClause inAny(List<TTextMatch> columns, TTextMatch match) {
        if (match.getWords().indexOf('\0') >= 0 || match.getWords().length() > TextOptions.MAX_QUERY_CHARS) {
            throw SqlException.generic(
                    "it must have at most " + TextOptions.MAX_QUERY_CHARS + " characters, and no NUL");
        }
        matches += columns.size();
        if (matches > MAX_MATCHES) {
            throw SqlException.generic(
                    "a search has at most " + MAX_MATCHES + " clauses, counting each column; use fewer");
        }
        List<TTextClause> each = columns.stream()
                .map(column -> new TTextClause()
                        .setMatch(match.deepCopy()
                                .setColumn(column.getColumn())
                                .setBoost(column.isSetBoost() ? column.getBoost() : 1)))
                .toList();
        return each.size() == 1 ? each.get(0) : new TTextClause().setBest_of(each);
    }
}
