package io.squire.fe.result;

import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** A small table that the frontend holds, such as the result of a SHOW. */
public record Listing(List<Column> columns, List<List<Value>> rows) {
    /** A column of a listing, and how to get its value from an item. */
    public record Field<T>(Column column, Function<T, Value> value) {
        public static <T> Field<T> text(String name, Function<T, String> value) {
            return new Field<>(Column.text(name), item -> Value.of(value.apply(item)));
        }

        public static <T> Field<T> number(String name, ToLongFunction<T> value) {
            return new Field<>(Column.bigint(name), item -> Value.of(value.applyAsLong(item)));
        }
    }

    public static <T> Listing of(Collection<T> items, List<Field<T>> fields) {
        return new Listing(
                fields.stream().map(Field::column).toList(),
                items.stream()
                        .map(item -> fields.stream()
                                .map(field -> field.value().apply(item))
                                .toList())
                        .toList());
    }

    /** Rows of text. */
    public static Listing ofText(List<String> names, List<List<String>> rows) {
        return new Listing(
                names.stream().map(Column::text).toList(),
                rows.stream().map(row -> row.stream().map(Value::of).toList()).toList());
    }

    public void send(RowSink sink) {
        sink.columns(columns);
        rows.forEach(row -> sink.row(row.stream().map(Value::toWire).toList()));
    }
}
