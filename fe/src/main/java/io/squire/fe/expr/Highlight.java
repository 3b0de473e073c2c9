package io.squire.fe.expr;

import io.squire.common.index.FieldPath;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TField;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTextClause;
import io.squire.thrift.TTextSearch;
import io.squire.thrift.TTypeKind;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A call of {@code highlight}.
 *
 * @param words the search whose words are marked, if the call names them itself
 */
public record Highlight(Name column, Optional<Expression.Match> words) {
    public static final String FUNCTION = "highlight";

    /** Empty for any other expression. */
    public static Optional<Highlight> of(Expression expression) {
        if (!(expression instanceof Expression.Call call) || !call.function().equals(FUNCTION)) {
            return Optional.empty();
        }
        List<Expression> arguments = call.arguments();
        if (arguments.isEmpty()
                || arguments.size() > 2
                || !(arguments.get(0) instanceof Expression.ColumnName column)) {
            throw SqlException.generic(
                    "highlight takes a column of text, and optionally the words to mark: highlight(body, 'garden hose')");
        }
        return Optional.of(new Highlight(
                column.name(),
                arguments.stream()
                        .skip(1)
                        .findFirst()
                        .map(words -> new Expression.Match(List.of(column.name()), words, Expression.Match.Mode.ANY))));
    }

    /** The column as the backend names it. */
    public TColumnRef resolve(TableScope table) {
        FieldPath path = table.resolve(column);
        TField leaf = path.leaf();
        if ((leaf.getKind() == TTypeKind.ARRAY ? leaf.getChildren().get(0) : leaf).getKind() != TTypeKind.TEXT) {
            throw SqlException.generic("highlight needs a column of text or a list of texts, but " + path.dotted()
                    + " is " + leaf.getSql_type());
        }
        return new TColumnRef(path.names());
    }

    /**
     * Gives each highlight of a request that has no words yet those of the request's search.
     *
     * @param others further searches of the same rows
     */
    public static void complete(TScanRequest request, Collection<TTextSearch> others) {
        if (!request.isSetHighlights()) {
            return;
        }
        List<TTextClause> searched = Stream.concat(
                        Stream.ofNullable(request.isSetFor_each() ? null : request.getText_search()), others.stream())
                .map(TTextSearch::getClause)
                .toList();
        request.getHighlights().replaceAll((position, own) -> {
            if (!own.equals(new TTextClause())) {
                return own;
            }
            if (searched.isEmpty()) {
                throw SqlException.generic(
                        "highlight has no words to mark; search the table for constant words with MATCH or full_text_search, or give them as its second argument");
            }
            return new TTextClause().setBest_of(searched);
        });
    }
}
