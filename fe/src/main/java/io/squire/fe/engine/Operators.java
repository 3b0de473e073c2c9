package io.squire.fe.engine;

import io.squire.fe.expr.Grid;
import io.squire.fe.expr.LetterCase;
import io.squire.fe.expr.LikePattern;
import io.squire.fe.expr.TimeText;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Expression.Operator;
import io.squire.thrift.TTypeKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Comparisons, logic and arithmetic, with the conversions that MySQL makes for them. */
final class Operators {

    private final Casts casts;

    Operators(Casts casts) {
        this.casts = casts;
    }

    Typed truth(Typed value) {
        return casts.to(value, SqlType.BOOLEAN);
    }

    Typed junction(String word, List<Typed> parts) {
        return Typed.condition(
                Typed.join(" " + word + " ", parts.stream().map(this::truth).toList()));
    }

    Typed compare(Typed left, Operator operator, Typed right) {
        if (left.literal().isPresent() && right.literal().isEmpty()) {
            return compare(right, operator.mirrored(), left);
        }
        Optional<BigDecimal> steps = steps(left.type(), right);
        if (steps.isEmpty()) {
            return related(left, operator.symbol(), right);
        }
        Grid.Bound bound = grid(left.type()).fit(operator, steps.get());
        return related(left, bound.operator().symbol(), stepsOf(left.type(), bound.steps()));
    }

    /** {@code <=>}. */
    Typed same(Typed left, Typed right) {
        return related(left, "IS NOT DISTINCT FROM", right);
    }

    /** Means what = does for each choice, so choices of different types are looked up apart. */
    Typed in(Typed value, List<Typed> choices) {
        Map<List<Object>, List<Typed>> alike = new LinkedHashMap<>();
        for (Typed choice : choices) {
            asValueOf(value.type(), choice)
                    .ifPresent(fitted -> alike.computeIfAbsent(
                                    List.of(fitted.type(), fitted.collation()), key -> new ArrayList<>(List.of(value)))
                            .add(fitted));
        }
        if (alike.isEmpty()) {
            return compare(value, Operator.EQUAL, choices.get(0));
        }
        Typed.checkLength((long) alike.size() * value.sql().length());
        return junction(
                "OR",
                alike.values().stream()
                        .map(this::comparable)
                        .map(all -> Typed.condition(
                                all.get(0).sql() + " IN (" + Typed.join(", ", all.subList(1, all.size())) + ")"))
                        .toList());
    }

    /** A constant number in the type that it meets; empty if that is exact and has no such value. Anything else stays. */
    Optional<Typed> asValueOf(SqlType type, Typed value) {
        Optional<BigDecimal> steps = steps(type, value);
        if (steps.isPresent()) {
            return grid(type).exactly(steps.get()).map(whole -> stepsOf(type, whole));
        }
        if (!type.isFloating() || !isNumber(value)) {
            return Optional.of(value);
        }
        BigDecimal number = value.literal().orElseThrow().toBounded();
        return Optional.of(Typed.number(number, Float.isFinite((float) number.doubleValue()) ? type : SqlType.DOUBLE));
    }

    /** Values of one type that compare as the given ones should. A constant takes the type of what it meets. */
    List<Typed> comparable(List<Typed> values) {
        if (Json.isAmong(values)) {
            return values.stream().map(Json::scalar).map(Json::sortKey).toList();
        }
        if (values.stream().anyMatch(Durations::is)) {
            return values.stream().map(value -> Durations.micros(value, casts)).toList();
        }
        if (values.stream().anyMatch(value -> value.type().clock().comparedInStoredZone())) {
            return onOneClock(values);
        }
        boolean timed = values.stream()
                .anyMatch(value ->
                        value.type().is(TTypeKind.TIMESTAMPTZ) || value.type().is(TTypeKind.TIME));
        Predicate<Typed> adapts = value -> value.type().isText()
                || (timed
                        && value.literal()
                                .filter(Value.Moment.class::isInstance)
                                .isPresent());
        SqlType anchor = Casts.common(values.stream().filter(adapts.negate()).toList());
        List<Typed> read = values.stream()
                .map(value -> adapts.test(value) ? readAs(value, anchor) : value)
                .toList();
        boolean single = Casts.common(read.stream()
                                .filter(value -> value.literal().isEmpty())
                                .toList())
                        .is(TTypeKind.FLOAT)
                && read.stream()
                        .flatMap(value -> value.constantNumber().stream())
                        .allMatch(number -> Float.isFinite((float) number.doubleValue()));
        SqlType type = single && anchor.isNumeric() ? SqlType.FLOAT : Casts.common(read);
        Collation collation = Collation.of(values);
        return casts.all(read, type).stream().map(collation::key).toList();
    }

    /** As DataFusion compares times: what has no zone takes that of the first timestamptz. */
    private List<Typed> onOneClock(List<Typed> values) {
        SqlType type = values.stream()
                .map(Typed::type)
                .filter(other -> other.is(TTypeKind.TIMESTAMPTZ))
                .findFirst()
                .orElse(SqlType.DATETIME);
        Operators zoned = new Operators(new Casts(type.zone()));
        return zoned.casts.all(
                values.stream()
                        .map(value -> value.type().isText() || value.literal().orElse(null) instanceof Value.Moment
                                ? zoned.readAs(value, type)
                                : value)
                        .toList(),
                type);
    }

    Typed like(Typed value, Typed pattern) {
        Collation collation = Collation.of(List.of(value, pattern));
        Typed text = collation.key(casts.to(value, SqlType.TEXT));
        Optional<String> constant =
                pattern.constantText().map(typed -> collation.ignoresCase() ? LetterCase.lower(typed) : typed);
        if (constant.isPresent()) {
            // DuckDB's own LIKE backtracks, which can take very long and cannot be interrupted.
            return Typed.of(
                    SqlType.BOOLEAN,
                    "regexp_full_match($1, $2)",
                    text,
                    Typed.text(new LikePattern(constant.get()).regex()));
        }
        return Typed.of(
                SqlType.BOOLEAN, "$1 LIKE $2 ESCAPE '\\'", text, collation.key(casts.to(pattern, SqlType.TEXT)));
    }

    /** The last result is for when no condition holds. */
    Typed choice(List<Typed> conditions, List<Typed> results) {
        List<Typed> values = casts.unified(results);
        StringBuilder sql = new StringBuilder("CASE");
        for (int i = 0; i < conditions.size(); i++) {
            sql.append(" WHEN ")
                    .append(truth(conditions.get(i)).sql())
                    .append(" THEN ")
                    .append(values.get(i).sql());
            Typed.checkLength(sql.length());
        }
        Typed otherwise = values.get(conditions.size());
        return Typed.computed(otherwise.type(), sql + " ELSE " + otherwise.sql() + " END", values);
    }

    /** Exact on integers and decimals, except that division is in floating point. */
    Typed arithmetic(Typed left, char operator, Typed right) {
        List<Typed> operands = List.of(casts.numeric(left), casts.numeric(right));
        SqlType common = Casts.common(operands);
        String template = "$1 " + operator + " $2";
        int scale = operator == '*'
                ? operands.get(0).type().scale() + operands.get(1).type().scale()
                : common.scale();
        if (operator == '/' || common.isFloating() || scale > Value.MAX_SCALE) {
            return Typed.of(SqlType.DOUBLE, template, casts.all(operands, SqlType.DOUBLE));
        }
        if (common.isWhole()) {
            if (operator != '%') {
                // Without the sign, DuckDB turns x * 2 < 0 into x < 0, and whether there is an overflow depends on the
                // constant.
                return Typed.of(SqlType.BIGINT, "+(" + template + ")", operands);
            }
            // The remainder by -1 is 0, but DuckDB overflows on the way there for the lowest bigint.
            boolean safe =
                    right.constantNumber().filter(number -> number.signum() > 0).isPresent();
            return Typed.of(SqlType.BIGINT, safe ? template : "$1 % CASE WHEN $2 = -1 THEN 1 ELSE $2 END", operands);
        }
        return Typed.of(
                SqlType.decimal(SqlType.MAX_DIGITS, scale),
                template,
                operands.stream()
                        .map(operand -> casts.to(
                                operand,
                                SqlType.decimal(
                                        SqlType.MAX_DIGITS,
                                        operator == '*' ? operand.type().scale() : scale)))
                        .toList());
    }

    /** A constant that is no value of the type is refused, since the comparison could never hold. */
    private Typed readAs(Typed text, SqlType type) {
        Optional<Value> constant = text.literal();
        if (type.isNumeric()) {
            return constant.map(value -> Typed.number(value.toNumber()))
                    .orElseGet(() -> casts.to(text, SqlType.DOUBLE));
        }
        if (type.isDayOrMoment()) {
            boolean zoned = type.is(TTypeKind.TIMESTAMPTZ);
            SqlType moment = zoned ? type : SqlType.DATETIME;
            return constant.map(TimeText::parse)
                    .map(time ->
                            Casts.moment(zoned ? time.instant(casts.zone()) : time.wallClock(casts.zone()), moment))
                    .orElseGet(() -> casts.to(text, moment));
        }
        if (type.is(TTypeKind.TIME)) {
            return constant.map(TimeText::microsOfDay)
                    .map(micros -> Typed.of(type, "$1", Typed.text(clock(micros))))
                    .orElseGet(() -> casts.to(text, type));
        }
        return text;
    }

    private Typed related(Typed left, String symbol, Typed right) {
        return Typed.condition(Typed.join(" " + symbol + " ", comparable(List.of(left, right))));
    }

    /** A constant in units of the last place of the exact type that it meets. A type for both could need too many digits. */
    private static Optional<BigDecimal> steps(SqlType type, Typed value) {
        return value.literal()
                .filter(constant -> type.isExact() && isNumber(value))
                .map(constant -> constant.toBounded().movePointRight(type.scale()));
    }

    /** Whether it is a constant that a number would take for one. */
    private static boolean isNumber(Typed value) {
        return value.constantNumber().isPresent() || value.constantText().isPresent();
    }

    private static Grid grid(SqlType type) {
        return type.isWhole() ? Grid.signed(Long.SIZE) : Grid.digits(type.precision());
    }

    private static Typed stepsOf(SqlType type, BigInteger steps) {
        return Typed.number(new BigDecimal(steps, type.scale()), type.isWhole() ? SqlType.BIGINT : type);
    }

    private static String clock(long micros) {
        Duration time = Duration.of(micros, ChronoUnit.MICROS);
        return String.format(
                Locale.ROOT,
                "%02d:%02d:%02d.%06d",
                time.toHours(),
                time.toMinutesPart(),
                time.toSecondsPart(),
                micros % 1_000_000);
    }
}
