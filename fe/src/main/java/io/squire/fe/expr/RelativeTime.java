package io.squire.fe.expr;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Ints;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Expression;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;

/** {@code now()} plus or minus a whole number of some unit. It is a constant, so that an index can serve a comparison with it. */
record RelativeTime(Expression now, int amount, ChronoUnit unit) {
    private static final ImmutableMap<String, ChronoUnit> UNITS = ImmutableMap.of(
            "second",
            ChronoUnit.SECONDS,
            "minute",
            ChronoUnit.MINUTES,
            "hour",
            ChronoUnit.HOURS,
            "day",
            ChronoUnit.DAYS,
            "week",
            ChronoUnit.WEEKS,
            "month",
            ChronoUnit.MONTHS,
            "year",
            ChronoUnit.YEARS);

    /** Any unit then stays within the years of four digits, or is left to the engine. */
    private static final Duration FARTHEST = ChronoUnit.MILLENNIA.getDuration();

    static Optional<RelativeTime> of(Expression expression) {
        if (expression instanceof Expression.Arithmetic sum
                && (sum.operator() == '+' || sum.operator() == '-')
                && sum.left() instanceof Expression.Call call
                && call.arguments().isEmpty()
                && call.function().matches("now|current_timestamp")
                && sum.right() instanceof Expression.Interval interval
                && interval.amount() instanceof Expression.Numeral number) {
            Integer amount = Ints.tryParse(number.value().toString());
            ChronoUnit unit = UNITS.get(interval.unit().toLowerCase(Locale.ROOT));
            if (amount != null
                    && unit != null
                    && unit.getDuration().multipliedBy(amount).abs().compareTo(FARTHEST) < 0) {
                return Optional.of(new RelativeTime(call, sum.operator() == '+' ? amount : -amount, unit));
            }
        }
        return Optional.empty();
    }

    /** On the session's clock, as the engine counts. */
    Value at(Environment environment) {
        Value.Moment start = (Value.Moment) Evaluator.constant(now, environment);
        return new Value.Moment(start.time()
                .toLocalDateTime()
                .plus(amount, unit)
                .atZone(environment.zone())
                .toOffsetDateTime());
    }
}
