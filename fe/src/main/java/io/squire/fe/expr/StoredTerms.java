package io.squire.fe.expr;

import com.google.common.collect.ImmutableList;
import io.squire.common.index.FieldPath;
import io.squire.fe.expr.Quantity.Kind;
import io.squire.fe.expr.Term.Family;
import io.squire.fe.result.Value;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoField;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@link Term} of a column of each type. */
public final class StoredTerms {
    private static final Pattern INTEGER = Pattern.compile("(u?)int<(\\d+)>");
    private static final Pattern TIMESTAMP = Pattern.compile("timestamp<(sec|ms|us|ns),tz=\"([\\w/:+-]*)\">");
    private static final Pattern SIZED = Pattern.compile("varbinary\\((\\d+)\\)");
    private static final ImmutableList<String> UNITS = ImmutableList.of("sec", "ms", "us", "ns");
    private static final ImmutableList<String> ARROW_UNITS =
            ImmutableList.of("Second", "Millisecond", "Microsecond", "Nanosecond");
    private static final Grid LONG = Grid.signed(Long.SIZE);
    private static final long MILLIS_A_DAY = 86_400_000;
    private static final long MICROS_A_DAY = MILLIS_A_DAY * 1000;

    private final TField field;
    private final String sql;
    private final String label;
    private final boolean typesLiterals;
    private final ZoneId session;

    private StoredTerms(FieldPath path, String sql, boolean typesLiterals, ZoneId session) {
        this.field = path.leaf();
        this.sql = sql;
        this.label = "column " + path.dotted() + " of type " + field.getSql_type();
        this.typesLiterals = typesLiterals;
        this.session = session;
    }

    static Term of(FieldPath path, ZoneId session) {
        String column = LanceSql.column(path);
        String sql =
                castOf(path.leaf()).map(type -> LanceSql.cast(column, type)).orElse(column);
        // Lance gives a member's type to the literal after = but not to those after IN, and then takes them for
        // unequal.
        return new StoredTerms(path, sql, path.fields().size() > 1, session).term();
    }

    /** An element of the list. Its SQL is that of the whole list, in which its domain's literals can be looked up. */
    static Term elementOf(FieldPath list, ZoneId session) {
        FieldPath element = new FieldPath(list.leaf().getChildren());
        String column = LanceSql.column(list);
        String sql = castOf(element.leaf())
                .map(type -> LanceSql.cast(column, "List(" + type + ")"))
                .orElse(column);
        StoredTerms terms = new StoredTerms(element, sql, true, session);
        return element.leaf().getKind() == TTypeKind.TIME ? terms.opaque() : terms.term();
    }

    /** Whether Lance sorts the column as the engine does. Where it only splits ties, that matters for later keys alone. */
    public static boolean sortsAlike(TField field, boolean lastKey) {
        return switch (field.getKind()) {
            case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, LARGEINT, DECIMAL, TEXT, VARBINARY, UNSUPPORTED -> true;
            case DATE -> lastKey || field.getNative_type().equals("date<day>");
            case TIME -> lastKey || field.getScale() < 6;
            case DATETIME, TIMESTAMPTZ -> lastKey || !field.getNative_type().startsWith("timestamp<ns");
            case FLOAT, DOUBLE, JSON, ARRAY, STRUCT, MAP, NULL_TYPE -> false;
        };
    }

    /** The Arrow type to compare a column in, if Lance has no literals of its own one. No index of it is ever read. */
    private static Optional<String> castOf(TField field) {
        return switch (field.getNative_type()) {
            case "float16" -> Optional.of("Float32");
            case "duration" -> Optional.of("Int64");
            case "dictionary" ->
                switch (field.getKind()) {
                    case BOOLEAN -> Optional.of("Boolean");
                    case TINYINT, SMALLINT, INT, BIGINT -> Optional.of("Int64");
                    case LARGEINT -> Optional.of("UInt64");
                    case FLOAT -> Optional.of("Float32");
                    case DOUBLE -> Optional.of("Float64");
                    case TEXT -> Optional.of("Utf8");
                    case VARBINARY -> Optional.of("Binary");
                    default -> Optional.empty();
                };
            default -> Optional.empty();
        };
    }

    private Term term() {
        String stored = field.getNative_type();
        if (stored.equals("bfloat16")
                || (stored.equals("dictionary") && castOf(field).isEmpty())) {
            return opaque();
        }
        return switch (field.getKind()) {
            case BOOLEAN -> plain(Domains.BOOLEAN, Family.BOOLEAN, sql);
            case TINYINT, SMALLINT, INT, BIGINT, LARGEINT -> integer();
            case FLOAT, DOUBLE -> {
                boolean single = field.getKind() == TTypeKind.FLOAT;
                yield Term.of(sql, label, new Domain.Floating(single), Quantity.floating(sql, single));
            }
            case DECIMAL ->
                Term.of(
                        sql,
                        label,
                        Domains.decimals(
                                stored.startsWith("decimal<256>") ? 256 : 128, field.getPrecision(), field.getScale()),
                        Quantity.exact(
                                sql,
                                Kind.DECIMAL,
                                field.getScale(),
                                Grid.digits(field.getPrecision()).max()));
            case TEXT ->
                plain(stored.equals("large_utf8") ? Domains.text(typed("LargeUtf8")) : Domains.TEXT, Family.TEXT, sql);
            case VARBINARY -> binary();
            case DATE -> date();
            case TIME -> time();
            case DATETIME, TIMESTAMPTZ -> timestamp();
            case JSON, ARRAY, STRUCT, MAP, NULL_TYPE, UNSUPPORTED -> opaque();
        };
    }

    private Term integer() {
        Matcher type = INTEGER.matcher(field.getNative_type());
        boolean huge = field.getKind() == TTypeKind.LARGEINT;
        boolean signed = type.matches() ? type.group(1).isEmpty() : !huge;
        int bits = type.matches() ? Integer.parseInt(type.group(2)) : Long.SIZE;
        Grid grid = signed ? Grid.signed(bits) : Grid.unsigned(bits);
        boolean bigint = grid.equals(LONG);
        return Term.of(
                sql,
                label,
                bigint ? Domains.BIGINT : Domains.integers(grid, typed((signed ? "Int" : "UInt") + bits)),
                Quantity.exact(
                        bigint || huge ? sql : sql + "::BIGINT", huge ? Kind.DECIMAL : Kind.BIGINT, 0, grid.reach()));
    }

    private Term binary() {
        Matcher size = SIZED.matcher(field.getSql_type());
        Domain domain = field.getNative_type().equals("fixed_size_binary") && size.matches()
                ? new Domain.FixedBytes(
                        Integer.parseInt(size.group(1)), typed("FixedSizeBinary(" + size.group(1) + ")"))
                : Domains.binary(
                        field.getNative_type().equals("large_binary")
                                ? typed("LargeBinary")
                                : UnaryOperator.identity());
        return plain(domain, Family.BINARY, LanceSql.cast(sql, "LargeBinary"));
    }

    private Term date() {
        Function<Value, BigDecimal> days = value -> micros(TimeText.parse(value).wallClock(session))
                .divide(BigDecimal.valueOf(MICROS_A_DAY), MathContext.DECIMAL128);
        String count = LanceSql.cast(sql, "Int64");
        if (field.getNative_type().equals("date<day>")) {
            return plain(
                    new Domain.Stepped(Grid.signed(Integer.SIZE), days, steps -> "CAST(" + steps + " AS date)"),
                    Family.WALL_CLOCK,
                    times(count, MICROS_A_DAY));
        }
        return plain(
                new Domain.Finer(counted(days, "Date64"), MILLIS_A_DAY),
                Family.WALL_CLOCK,
                times(LanceSql.floorDiv(count, MILLIS_A_DAY), MICROS_A_DAY));
    }

    /** The schema does not tell its unit, so it is cast, and no index serves it. */
    private Term time() {
        String micros = "(" + LanceSql.cast(LanceSql.cast(sql, "Time64(Nanosecond)"), "Int64") + " / 1000)";
        return Term.of(
                micros,
                label,
                new Domain.Stepped(LONG, value -> BigDecimal.valueOf(TimeText.microsOfDay(value)), LanceSql::integer),
                new Term.Plain(Family.TIME, micros));
    }

    /** A constant is spelt as a count since the epoch, because Lance reads a literal in the column's own zone. */
    private Term timestamp() {
        Matcher parts = TIMESTAMP.matcher(field.getNative_type());
        if (!parts.matches()) {
            return opaque();
        }
        int unit = UNITS.indexOf(parts.group(1));
        String zone = parts.group(2);
        String type = "Timestamp(" + ARROW_UNITS.get(unit) + (zone.isEmpty() ? ", None)" : ", Some(\"" + zone + "\"))");
        Family family = zone.isEmpty() ? Family.WALL_CLOCK : Family.INSTANT;
        Function<Value, BigDecimal> micros = value -> {
            TimeText time = TimeText.parse(value);
            return micros(zone.isEmpty() ? time.wallClock(session) : time.instant(session));
        };
        String count = LanceSql.cast(sql, "Int64");
        if (parts.group(1).equals("ns")) {
            return plain(new Domain.Finer(counted(micros, type), 1000), family, LanceSql.floorDiv(count, 1000));
        }
        BigDecimal step = BigDecimal.ONE.movePointRight(6 - 3 * unit);
        return plain(
                counted(micros.andThen(exact -> exact.divide(step)), type), family, times(count, step.longValue()));
    }

    private Term plain(Domain domain, Family family, String comparable) {
        return Term.of(sql, label, domain, new Term.Plain(family, comparable));
    }

    private Term opaque() {
        return new Term(sql, label, Optional.empty(), new Term.Opaque());
    }

    private UnaryOperator<String> typed(String arrowType) {
        return literal -> typesLiterals ? LanceSql.cast(literal, arrowType) : literal;
    }

    private static Domain.Stepped counted(Function<Value, BigDecimal> steps, String arrowType) {
        return new Domain.Stepped(LONG, steps, count -> LanceSql.cast(LanceSql.integer(count), arrowType));
    }

    private static String times(String count, long factor) {
        return "(" + count + " * " + factor + ")";
    }

    private static BigDecimal micros(Instant instant) {
        return BigDecimal.valueOf(instant.getEpochSecond())
                .movePointRight(6)
                .add(BigDecimal.valueOf(instant.get(ChronoField.MICRO_OF_SECOND)));
    }
}
