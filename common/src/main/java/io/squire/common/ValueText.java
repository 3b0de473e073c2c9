package io.squire.common;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import io.squire.thrift.TClock;
import io.squire.thrift.TColumnData;
import io.squire.thrift.TValue;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Prints values in MySQL's text form. Arrays, structs and maps are written as JSON is. */
public final class ValueText {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT);

    private ValueText() {}

    /** Text and bytes as they are, and anything else in UTF-8. */
    public static ByteBuffer bytes(TValue value) {
        return !value.isSetFloats() && value.getFieldValue() instanceof ByteBuffer raw
                ? raw.duplicate()
                : ByteBuffer.wrap(of(value).getBytes(StandardCharsets.UTF_8));
    }

    public static String of(TValue value) {
        return switch (value.getSetField()) {
            case NONE -> "null";
            case TRUTH -> value.getTruth() ? "1" : "0";
            case WHOLE -> Long.toString(value.getWhole());
            case SINGLE -> FloatText.of((float) value.getSingle());
            case REAL -> FloatText.of(value.getReal());
            case DECIMAL -> value.getDecimal();
            case TEXT, JSON -> StandardCharsets.UTF_8.decode(bytes(value)).toString();
            case BYTES -> "0x" + HexFormat.of().withUpperCase().formatHex(value.getBytes());
            case DATE -> shown(value.getDate()).toLocalDate().toString();
            case TIME -> time(value.getTime());
            case DATETIME -> shown(value.getDatetime()).toLocalDate() + " " + time(value.getDatetime());
            case ITEMS -> value.getItems().stream().map(ValueText::nested).collect(Collectors.joining(", ", "[", "]"));
            case FLOATS -> {
                FloatBuffer floats = floats(value);
                yield IntStream.range(0, floats.remaining())
                        .mapToObj(i -> FloatText.of(floats.get(i)))
                        .collect(Collectors.joining(", ", "[", "]"));
            }
            case ENTRIES ->
                Lists.partition(value.getEntries(), 2).stream()
                        .map(entry -> key(entry.get(0)) + ":" + nested(entry.get(1)))
                        .collect(Collectors.joining(", ", "{", "}"));
        };
    }

    public static FloatBuffer floats(TValue value) {
        return ((ByteBuffer) value.getFieldValue())
                .duplicate()
                .order(ByteOrder.LITTLE_ENDIAN)
                .asFloatBuffer();
    }

    public static LocalDateTime shown(TClock clock) {
        return LocalDateTime.ofEpochSecond(clock.getSeconds(), clock.getNanos(), ZoneOffset.UTC);
    }

    private static String time(TClock clock) {
        return TIME.format(shown(clock))
                + (clock.getScale() == 0
                        ? ""
                        : "."
                                + Strings.padStart(Integer.toString(clock.getNanos()), 9, '0')
                                        .substring(0, clock.getScale()));
    }

    private static String key(TValue key) {
        return key.isSetItems() || key.isSetFloats() || key.isSetEntries() ? of(key) : quoted(key);
    }

    private static String nested(TValue value) {
        return switch (value.getSetField()) {
            case TRUTH -> String.valueOf(value.getTruth());
            case TEXT, BYTES, DATE, TIME, DATETIME -> quoted(value);
            default -> of(value);
        };
    }

    private static String quoted(TValue value) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(of(value))) + '"';
    }

    public static TColumnData column(List<TValue> values) {
        BitSet nulls = new BitSet();
        IntStream.range(0, values.size())
                .forEach(row -> nulls.set(row, values.get(row).isSetNone()));
        return new TColumnData(
                values.stream()
                        .map(value -> value.isSetNone() ? ByteBuffer.allocate(0) : bytes(value))
                        .toList(),
                ByteBuffer.wrap(nulls.toByteArray()));
    }
}
