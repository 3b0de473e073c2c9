package io.squire.fe.engine;

import io.squire.fe.query.LikePattern;
import io.squire.fe.query.TimeText;
import io.squire.fe.query.Value;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Comparisons, logic and arithmetic, with the conversions that MySQL makes for them. */
final class Operators {
    private static final int MAX_PRODUCT_SCALE = 30;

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

    Typed compare(Typed left, String symbol, Typed right) {
        return Typed.condition(Typed.join(" " + symbol + " ", comparable(List.of(left, right))));
    }

    Typed in(Typed value, List<Typed> choices) {
        List<Typed> all =
                comparable(Stream.concat(Stream.of(value), choices.stream()).toList());
        return Typed.condition(all.get(0).sql() + " IN (" + Typed.join(", ", all.subList(1, all.size())) + ")");
    }

    /** Values of one type that compare as the given ones should. A constant takes the type of what it meets. */
    List<Typed> comparable(List<Typed> values) {
        SqlType anchor = Casts.common(
                values.stream().filter(value -> !value.type().isText()).toList());
        List<Typed> read = values.stream()
                .map(value -> value.type().isText() ? readAs(value, anchor) : value)
                .toList();
        boolean single = Casts.common(
                        read.stream().filter(value -> value.literal().isEmpty()).toList())
                .is(TTypeKind.FLOAT);
        SqlType type = single && anchor.isNumeric() ? SqlType.FLOAT : Casts.common(read);
        Collation collation = Collation.of(values);
        return casts.all(read, type).stream().map(collation::key).toList();
    }

    Typed like(Typed value, Typed pattern) {
        Collation collation = Collation.of(List.of(value, pattern));
        Typed text = collation.key(casts.to(value, SqlType.TEXT));
        Optional<String> constant =
                pattern.constantText().map(typed -> collation.ignoresCase() ? typed.toLowerCase(Locale.ROOT) : typed);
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
        if (operator == '/' || common.isFloating() || scale > MAX_PRODUCT_SCALE) {
            return Typed.of(SqlType.DOUBLE, template, casts.all(operands, SqlType.DOUBLE));
        }
        if (common.isWhole()) {
            return Typed.of(SqlType.BIGINT, template, operands);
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
        return type.is(TTypeKind.TIME) ? casts.to(text, type) : text;
    }
}
