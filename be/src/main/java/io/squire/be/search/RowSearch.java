package io.squire.be.search;

import io.squire.be.error.BackendException;
import io.squire.be.exec.QueryContext;
import io.squire.be.lance.Snapshot;
import io.squire.common.index.FieldPath;
import io.squire.common.index.TextOptions;
import io.squire.common.plan.PackedFloats;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTextSearch;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.complex.ListVector;
import org.jspecify.annotations.Nullable;

/** Makes a join's search for the vector and the words of one row. The filter is left out, since all rows share it. */
public record RowSearch(
        Snapshot snapshot, TScanRequest join, Function<TColumnRef, FieldPath> columns, QueryContext context) {
    /**
     * Empty if no distance from the row's vector is a number, as when it is NULL.
     *
     * @param vectors null unless the search has a vector
     * @param words null unless it has words
     */
    public Optional<Search> of(@Nullable ListVector vectors, @Nullable FieldVector words, int row) throws IOException {
        TScanRequest one = new TScanRequest().setFusion(join.getFusion());
        if (vectors != null) {
            Optional<float[]> vector = vectors.isNull(row) ? Optional.empty() : vector(vectors, row);
            if (vector.isEmpty()) {
                return Optional.empty();
            }
            one.setSearch(join.getSearch()
                    .deepCopy()
                    .setQuery_floats(PackedFloats.pack(vector.get()))
                    .setFilter(null)
                    .setPredicate(null));
        }
        if (words != null) {
            String text = Objects.toString(words.getObject(row), "").replace('\0', ' ');
            if (text.length() > TextOptions.MAX_QUERY_CHARS) {
                throw BackendException.invalid("A row's 'query' has more than " + TextOptions.MAX_QUERY_CHARS
                        + " characters; shorten it with left()");
            }
            TTextSearch search =
                    join.getText_search().deepCopy().setFilter(null).setPredicate(null);
            TextSearch.matches(search.getClause())
                    .filter(match -> match.getWords().isEmpty())
                    .forEach(match -> match.setWords(text));
            one.setText_search(search);
        }
        return Search.of(snapshot, one, columns, Optional.empty(), context);
    }

    private Optional<float[]> vector(ListVector vectors, int row) throws IOException {
        FieldPath column = columns.apply(join.getSearch().getColumn());
        String element = column.leaf().getChildren().get(0).getLogical_type();
        Float4Vector numbers = (Float4Vector) vectors.getDataVector();
        int start = vectors.getElementStartIndex(row);
        float[] vector = new float[vectors.getElementEndIndex(row) - start];
        boolean zero = vector.length > 0;
        for (int i = 0; i < vector.length; i++) {
            vector[i] = numbers.isNull(start + i) ? Float.NaN : numbers.get(start + i);
            if (!Float.isFinite(vector[i])) {
                return Optional.empty();
            }
            zero &= vector[i] == 0;
        }
        if (element.endsWith("int8")) {
            requireBytes(vector, element.equals("uint8") ? 0 : Byte.MIN_VALUE, column);
        }
        return zero
                        && VectorPlanner.metric(join.getSearch(), VectorPlanner.indexes(snapshot, column), column)
                                .equals("cosine")
                ? Optional.empty()
                : Optional.of(vector);
    }

    private static void requireBytes(float[] vector, int least, FieldPath column) {
        for (float number : vector) {
            if (number != Math.rint(number) || number < least || number > least + 255) {
                throw BackendException.invalid(
                        "Column %s holds whole numbers from %d to %d, and so must each row's query_vector"
                                .formatted(column.dotted(), least, least + 255));
            }
        }
    }
}
