package io.squire.fe.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.collect.Lists;
import io.squire.common.ValueText;
import io.squire.common.arrow.Page;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Selection;
import io.squire.thrift.TValue;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Turns the constants of a write into text. The backend reads that as each column's type, so no cast comes in between. */
final class Literals {
    /** The most that one SELECT computes. */
    private static final int AT_ONCE = 500;

    private Literals() {}

    /** The same value for a column, as text if it is a literal. */
    static Expression asText(Expression value) {
        if (value instanceof Expression.Numeral number) {
            return new Expression.Text(number.value().toPlainString());
        }
        return value instanceof Expression.Call
                ? json(value)
                        .<Expression>map(json -> new Expression.Text(json.toString()))
                        .orElse(value)
                : value;
    }

    /**
     * An Arrow IPC stream of binary columns.
     *
     * @param select gives the one row of a query
     */
    static byte[] stream(List<List<Expression>> rows, Function<Query, List<TValue>> select, BufferAllocator allocator) {
        List<Expression> cells =
                rows.stream().flatMap(List::stream).map(Literals::asText).toList();
        Iterator<TValue> computed =
                Lists.partition(
                                cells.stream()
                                        .filter(cell -> plain(cell).isEmpty())
                                        .toList(),
                                AT_ONCE)
                        .stream()
                        .flatMap(some -> select
                                .apply(new Query(
                                        some.stream()
                                                .<Query.Item>map(cell -> new Query.Value(cell, "value"))
                                                .toList(),
                                        Optional.empty(),
                                        Selection.ALL))
                                .stream())
                        .iterator();
        int width = rows.isEmpty() ? 1 : rows.get(0).size();
        try (Page page = Page.allocate(
                IntStream.range(0, width)
                        .mapToObj(i -> Field.nullable("c" + i, ArrowType.Binary.INSTANCE))
                        .toList(),
                rows.size(),
                allocator)) {
            for (int i = 0; i < cells.size(); i++) {
                TValue value = plain(cells.get(i)).orElseGet(computed::next);
                if (!value.isSetNone()) {
                    ByteBuffer bytes = ValueText.bytes(value);
                    ((VarBinaryVector) page.column(i % width))
                            .setSafe(i / width, bytes, bytes.position(), bytes.remaining());
                }
            }
            page.setRows(rows.size());
            return page.toBytes();
        }
    }

    /** Empty if it must be computed. */
    private static Optional<TValue> plain(Expression cell) {
        if (cell instanceof Expression.Text text) {
            return Optional.of(TValue.text(text.value().getBytes(UTF_8)));
        }
        if (cell instanceof Expression.Bool truth) {
            return Optional.of(TValue.truth(truth.value()));
        }
        if (cell instanceof Expression.Call call
                && call.function().equals("unhex")
                && call.arguments().size() == 1
                && call.arguments().get(0) instanceof Expression.Text hex
                && hex.value().length() % 2 == 0
                && hex.value().chars().allMatch(HexFormat::isHexDigit)) {
            return Optional.of(TValue.bytes(HexFormat.of().parseHex(hex.value())));
        }
        return Optional.of(TValue.none(true)).filter(none -> cell instanceof Expression.Null);
    }

    /** Of a literal, or an array of those. */
    private static Optional<JsonNode> json(Expression value) {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        if (value instanceof Expression.Call call && call.function().equals("array")) {
            ArrayNode array = nodes.arrayNode();
            call.arguments().forEach(element -> json(element).ifPresent(array::add));
            return Optional.<JsonNode>of(array)
                    .filter(all -> all.size() == call.arguments().size());
        }
        if (value instanceof Expression.Numeral number) {
            return Optional.of(DecimalNode.valueOf(number.value()));
        }
        if (value instanceof Expression.Text text) {
            return Optional.of(nodes.textNode(text.value()));
        }
        if (value instanceof Expression.Bool truth) {
            return Optional.of(nodes.booleanNode(truth.value()));
        }
        return Optional.<JsonNode>of(nodes.nullNode()).filter(none -> value instanceof Expression.Null);
    }
}
