package io.squire.fe.engine;

import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Environment;
import io.squire.thrift.TTypeKind;
import java.math.BigDecimal;
import java.util.List;

/** The arguments of one call, and what is needed to render it. */
record FunctionCall(String function, List<Typed> arguments, Casts casts, Environment environment) {
    int count() {
        return arguments.size();
    }

    Typed get(int position) {
        return arguments.get(position);
    }

    Typed as(int position, SqlType type) {
        return casts.to(get(position), type);
    }

    Typed text(int position) {
        return as(position, SqlType.TEXT);
    }

    Typed integer(int position) {
        return as(position, SqlType.BIGINT);
    }

    Typed number(int position) {
        return casts.numeric(get(position));
    }

    Typed of(int position, TTypeKind kind) {
        if (!get(position).type().is(kind)) {
            throw refusal("argument " + (position + 1) + " must be of type " + SqlType.of(kind) + ", not "
                    + get(position).type());
        }
        return get(position);
    }

    String constantText(int position) {
        return get(position)
                .constantText()
                .orElseThrow(() -> refusal("argument " + (position + 1) + " must be constant text"));
    }

    BigDecimal constantNumber(int position) {
        return get(position)
                .literal()
                .orElseThrow(() -> refusal("argument " + (position + 1) + " must be a constant number"))
                .toNumber();
    }

    /** A constant, moved into the range and rounded towards zero. */
    int constantInteger(int position, int min, int max) {
        return constantNumber(position)
                .max(BigDecimal.valueOf(min))
                .min(BigDecimal.valueOf(max))
                .intValue();
    }

    Operators operators() {
        return new Operators(casts);
    }

    SqlException refusal(String problem) {
        return SqlException.generic("Function " + function + ": " + problem);
    }
}
