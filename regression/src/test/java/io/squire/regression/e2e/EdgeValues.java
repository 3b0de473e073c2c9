package io.squire.regression.e2e;

import com.google.common.collect.ImmutableList;
import io.squire.regression.data.Column;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.Table;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.lance.Dataset;

/** A table with a column of each type, filled with the values at which programs disagree. */
final class EdgeValues {
    static final int ROWS = 160;
    /** Equal values lie in runs this long at first, so that an index with zones of this size can skip some. */
    static final int RUN = 4;

    /** Types that mix in a condition, with the constants to try on them. */
    enum Family {
        NUMBER(
                "0",
                "0",
                "-0.0",
                "1",
                "-1",
                "2",
                "2.5",
                "-2.5",
                "0.1",
                "'3'",
                "'0.1'",
                "127",
                "128",
                "-129",
                "255",
                "65504",
                "16777217",
                "2147483647",
                "4294967295",
                "9007199254740993",
                "4611686018427387904",
                "9223372036854775807",
                "-9223372036854775808",
                "9223372036854775808",
                "18446744073709551615",
                "0.30000000000000004",
                "1e-25",
                "1e-50",
                "3.4028234663852886e38",
                "1e39",
                "-1e39",
                "1.7976931348623157e308",
                "1e399",
                "1/10",
                "5/2",
                "0.05 * 2",
                "1234567890123456.789",
                "99999999999999999999999999999999999999",
                "1.0000000000000000000000000000000001",
                "TRUE",
                "NULL",
                "'x'"),
        TEXT(
                "''",
                "'a'",
                "'A'",
                "'ab'",
                "'abc'",
                "'it''s'",
                "'b\\\\'",
                "'é'",
                "'É'",
                "'STRASSE'",
                "'Straße'",
                "'straße'",
                "'οδοσ'",
                "'οδος'",
                "'istanbul'",
                "'FIN'",
                "'\uFFFD'",
                "'😀'",
                "'a '",
                "upper('ß')",
                "lower('ΟΔΟΣ')",
                "concat('a', 'b')",
                "NULL",
                "5"),
        BYTES("''", "'a'", "'ab'", "'abc'", "'abcdefghijkl'", "'abcdefghijkm'", "'é'", "'zz'", "NULL"),
        TRUTH("TRUE", "FALSE", "1", "0", "2", "0.5", "NULL"),
        MOMENT(
                "'1970-01-01'",
                "'1969-12-31'",
                "'1969-12-31 23:59:59.999999'",
                "'1969-12-31 23:59:59.9999995'",
                "'1970-01-01 00:00:00.000001'",
                "'1970-01-01 00:00:00.0000015'",
                "'1970-01-01 09:00:00'",
                "'1970-01-01 00:00:00Z'",
                "'2024-03-31 02:30:00'",
                "'2024-03-31 03:30:00'",
                "'2024-10-27 02:30:00'",
                "'2024-10-27 02:30:00+01:00'",
                "'2024-10-27 00:30:00'",
                "'2024-10-27'",
                "'1800-06-01 00:00:00'",
                "'2200-07-01 02:00:00'",
                "'0000-01-01'",
                "'9999-12-31 23:59:59.999999-12:00'",
                "now()",
                "NULL",
                "'soon'"),
        CLOCK(
                "'00:00:00'",
                "'00:00:00.000001'",
                "'00:00:00.0000015'",
                "'0:0:1'",
                "'12:00'",
                "'23:59:59'",
                "'23:59:59.999999'",
                "'24:00:00'",
                "NULL",
                "'noon'");

        @SuppressWarnings("ImmutableEnumChecker")
        final ImmutableList<String> constants;

        Family(String... constants) {
            this.constants = ImmutableList.copyOf(constants);
        }
    }

    /**
     * @param conversion makes the column from its values, for which {@code $} stands
     * @param inner what follows the name to reach a value of the family: nothing, a member, or {@code []} for a list
     */
    record Kind(String name, Family family, String conversion, List<?> values, boolean nullable, String inner) {
        Kind(String name, Family family, String arrowType, List<?> values) {
            this(name, family, cast("$", arrowType), values, true, "");
        }

        boolean isList() {
            return inner.equals("[]");
        }

        String path() {
            return isList() ? name : name + inner;
        }

        private Kind required() {
            return new Kind(name + "_required", family, conversion, values, false, inner);
        }

        private Kind then(String suffix, String wrapper, String reach) {
            return new Kind(name + suffix, family, wrapper.replace("#", conversion), values, nullable, reach);
        }

        private Kind coded(String valueType) {
            return then("_coded", cast("#", "Dictionary(Int32, " + valueType + ")"), "");
        }

        private Kind member() {
            return then("_struct", "coalesce(CASE WHEN id % 7 != 3 THEN named_struct('m', #) END)", ".m");
        }

        private Kind list() {
            return then(
                    "_list",
                    "coalesce(CASE WHEN id % 7 != 3 THEN array_slice(make_array(#, nullif(#, #)), 1, id % 3) END)",
                    "[]");
        }
    }

    private static final double MINUS_NAN = Double.longBitsToDouble(0xfff8000000000000L);
    private static final ImmutableList<Double> FLOATS = ImmutableList.of(
            MINUS_NAN,
            Double.NEGATIVE_INFINITY,
            -Double.MAX_VALUE,
            -2.5,
            -0.0,
            0.0,
            Double.MIN_VALUE,
            0.1,
            0.1 + 0.2,
            1.0,
            2.5,
            65504.0,
            16777216.0,
            9007199254740992.0,
            1234567890123456.8,
            0x1p63,
            (double) Float.MAX_VALUE,
            Double.MAX_VALUE,
            Double.POSITIVE_INFINITY,
            Double.NaN);
    private static final ImmutableList<String> TEXTS = ImmutableList.of(
            "",
            "%",
            "5",
            "A",
            "STRASSE",
            "Straße",
            "a",
            "a\nb",
            "a ",
            "a%",
            "a%b",
            "a_c",
            "ab",
            "abc",
            "abcdefghijkl",
            "abcdefghijkm",
            "NULL",
            "b\\",
            "it's",
            "xABCx",
            "é",
            "e\u0301",
            "İstanbul",
            "ΟΔΟΣ",
            "ǅ",
            "ɤ",
            "ﬁn",
            "\uFFFD",
            "😀",
            "\uDBFF\uDFFF");

    static final ImmutableList<Kind> KINDS = kinds();

    private EdgeValues() {}

    /** Also has the columns id and v, a vector. */
    static void write(Path dataset, long seed) throws IOException {
        Random random = new Random(seed);
        Table table = Table.of(Column.bigint("id", row -> row), Column.vector("v", 2));
        Map<String, String> derived = new LinkedHashMap<>();
        for (Kind kind : KINDS) {
            table = table.with(source(kind, random));
            derived.put(kind.name(), kind.conversion().replace("$", "raw_" + kind.name()));
        }
        table.inFragmentsOf(ROWS / 2).create(dataset, ROWS);
        Datasets.derive(dataset, derived);
        try (Dataset latest = Datasets.open(dataset)) {
            latest.dropColumns(KINDS.stream().map(kind -> "raw_" + kind.name()).toList());
        }
    }

    private static Column source(Kind kind, Random random) {
        List<Object> choices = new ArrayList<>(kind.values());
        if (kind.nullable()) {
            choices.add(null);
        }
        List<Object> cells = new ArrayList<>();
        for (int row = 0; row < ROWS; row++) {
            cells.add(choices.get(row / RUN < choices.size() ? row / RUN : random.nextInt(choices.size())));
        }
        String name = "raw_" + kind.name();
        Column.Values values = row -> cells.get((int) row);
        Object first = choices.get(0);
        Column column = first instanceof Double
                ? Column.real(name, values)
                : first instanceof Long ? Column.bigint(name, values) : Column.text(name, values);
        return kind.nullable() ? column.nullable() : column;
    }

    private static ImmutableList<Kind> kinds() {
        List<Kind> all = new ArrayList<>();
        for (int bits : List.of(8, 16, 32, 64)) {
            all.add(new Kind("i" + bits, Family.NUMBER, "Int" + bits, integers(bits, true)));
            all.add(new Kind("u" + bits, Family.NUMBER, "UInt" + bits, integers(bits, false)));
        }
        for (int bits : List.of(16, 32, 64)) {
            all.add(new Kind("f" + bits, Family.NUMBER, "Float" + bits, FLOATS));
        }
        all.add(new Kind(
                "cost",
                Family.NUMBER,
                "Decimal128(5, 2)",
                List.of("-999.99", "-2.5", "0", "0.1", "1", "2.5", "999.99")));
        List<String> longer = List.of("-2.5", "0", "0.1", "1", "1234567890123456.789", "9007199254740993.001");
        all.add(new Kind("long", Family.NUMBER, "Decimal128(24, 3)", longer));
        all.add(new Kind("wide", Family.NUMBER, "Decimal256(24, 3)", longer));
        all.add(new Kind(
                "widest", Family.NUMBER, "Decimal128(38, 0)", List.of("-" + "9".repeat(38), "0", "1", "9".repeat(38))));
        all.add(new Kind("span", Family.NUMBER, "Duration(Millisecond)", List.of(-1L, 0L, 2L, Long.MAX_VALUE)));
        all.add(new Kind("s", Family.TEXT, "Utf8", TEXTS));
        all.add(new Kind("large", Family.TEXT, "LargeUtf8", TEXTS));
        all.add(new Kind("bytes", Family.BYTES, "Binary", TEXTS));
        all.add(new Kind("blob", Family.BYTES, "LargeBinary", TEXTS));
        all.add(new Kind(
                "pair",
                Family.BYTES,
                cast(cast("$", "Binary"), "FixedSizeBinary(2)"),
                List.of("aa", "ab", "é"),
                true,
                ""));
        all.add(new Kind("ok", Family.TRUTH, "Boolean", List.of(0L, 1L)));
        addTimes(all);
        for (Kind kind : List.copyOf(all)) {
            if (List.of("i32", "f64", "cost", "s").contains(kind.name())) {
                all.add(kind.required());
            }
            if (List.of("i8", "u64", "f32", "large", "ok", "day").contains(kind.name())) {
                all.add(kind.member());
            }
            if (List.of("i8", "u64", "f16", "f64", "cost", "s", "ok", "day", "tz_us")
                    .contains(kind.name())) {
                all.add(kind.list());
            }
            switch (kind.name()) {
                case "s" -> all.add(kind.coded("Utf8"));
                case "i16" -> all.add(kind.coded("Int16"));
                case "u64" -> all.add(kind.coded("UInt64"));
                default -> {}
            }
        }
        return ImmutableList.copyOf(all);
    }

    private static void addTimes(List<Kind> all) {
        all.add(new Kind(
                "day",
                Family.MOMENT,
                cast(cast("$", "Int32"), "Date32"),
                List.of(-719_162L, -1L, 0L, 1L, 20_023L, 2_932_896L),
                true,
                ""));
        all.add(new Kind("day_ms", Family.MOMENT, "Date64", moments(1_000_000)));
        List<String> units = List.of("Second", "Millisecond", "Microsecond", "Nanosecond");
        List<String> zones = List.of("Asia/Tokyo", "America/New_York", "UTC", "Europe/Paris");
        for (int i = 0; i < units.size(); i++) {
            String unit = List.of("s", "ms", "us", "ns").get(i);
            long nanos = (long) Math.pow(1000, 3 - i);
            all.add(new Kind("at_" + unit, Family.MOMENT, "Timestamp(" + units.get(i) + ", None)", moments(nanos)));
            all.add(new Kind(
                    "tz_" + unit,
                    Family.MOMENT,
                    "Timestamp(" + units.get(i) + ", Some(\"" + zones.get(i) + "\"))",
                    moments(nanos)));
            List<Long> ticks = Stream.of(0L, 1_000L, 1_500L, 1_000_000_000L, 43_200_000_000_000L, 86_399_999_999_999L)
                    .map(time -> time / nanos)
                    .toList();
            String type = (i < 2 ? "Time32(" : "Time64(") + units.get(i) + ")";
            all.add(new Kind(
                    "clock_" + unit, Family.CLOCK, cast(cast("$", i < 2 ? "Int32" : "Int64"), type), ticks, true, ""));
        }
    }

    /** Around the epoch, and around the hours that Paris skipped and repeated in 2024. */
    private static List<Long> moments(long nanosAStep) {
        return Stream.of(
                        "1800-06-01T00:00:00Z",
                        "1969-12-31T23:59:59.999999Z",
                        "1969-12-31T23:59:59.999999999Z",
                        "1970-01-01T00:00:00Z",
                        "1970-01-01T00:00:00.000000999Z",
                        "1970-01-01T00:00:00.0000015Z",
                        "1970-01-01T05:30:00Z",
                        "1970-01-01T09:00:00Z",
                        "2024-03-31T01:30:00Z",
                        "2024-03-31T02:30:00Z",
                        "2024-10-27T00:30:00Z",
                        "2024-10-27T01:30:00Z",
                        "2024-10-27T02:30:00Z",
                        "2200-07-01T00:00:00Z")
                .map(Instant::parse)
                .map(time -> Math.floorDiv(time.getEpochSecond() * 1_000_000_000 + time.getNano(), nanosAStep))
                .toList();
    }

    private static List<String> integers(int bits, boolean signed) {
        BigInteger end = BigInteger.ONE.shiftLeft(signed ? bits - 1 : bits);
        BigInteger min = signed ? end.negate() : BigInteger.ZERO;
        return Stream.concat(
                        Stream.of(min, end.shiftRight(1), end.subtract(BigInteger.ONE)),
                        Stream.of(-1L, 0L, 1L, 2L, 3L, 127L, 16_777_217L, (1L << 53) + 1)
                                .map(BigInteger::valueOf))
                .filter(number -> number.compareTo(min) >= 0 && number.compareTo(end) < 0)
                .distinct()
                .sorted()
                .map(BigInteger::toString)
                .toList();
    }

    private static String cast(String sql, String arrowType) {
        return "arrow_cast(" + sql + ", '" + arrowType + "')";
    }
}
