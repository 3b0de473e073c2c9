package io.squire.fe.expr;

import io.squire.fe.error.SqlException;
import io.squire.fe.result.Value;
import java.math.BigDecimal;

/** Arithmetic on the frontend's numbers, in the types that the engine would use: bigint, decimal or double. */
final class ValueArithmetic {
    private ValueArithmetic() {}

    static Value apply(Value left, char operator, Value right) {
        if (left.isNull() || right.isNull()) {
            return Value.none();
        }
        BigDecimal first = left.toBounded();
        BigDecimal second = right.toBounded();
        int places = Math.max(0, first.scale());
        int others = Math.max(0, second.scale());
        int scale = operator == '*' ? places + others : Math.max(places, others);
        if (operator == '/' || !left.isExact() || !right.isExact() || scale > Value.MAX_SCALE) {
            return floating(first.doubleValue(), operator, second.doubleValue());
        } else if (operator == '%' && second.signum() == 0) {
            return Value.none();
        }
        BigDecimal exact = switch (operator) {
            case '+' -> first.add(second);
            case '-' -> first.subtract(second);
            case '*' -> first.multiply(second);
            default -> first.remainder(second);
        };
        Value result = new Value.Numeric(exact.setScale(scale));
        boolean whole = left.isBigint() && right.isBigint();
        if (whole ? !result.isBigint() : !result.isExact()) {
            throw overflow(left.text() + " " + operator + " " + right.text(), whole ? "bigint" : "decimal");
        }
        return result;
    }

    static Value abs(Value value) {
        if (value instanceof Value.Real real) {
            return new Value.Real(Math.abs(real.number()));
        }
        Value result =
                value.isNull() ? value : new Value.Numeric(value.toNumber().abs());
        if (value.isBigint() && !result.isBigint()) {
            throw overflow("abs(" + value.text() + ")", "bigint");
        }
        return result;
    }

    private static Value floating(double left, char operator, double right) {
        if ((operator == '/' || operator == '%') && right == 0) {
            return Value.none();
        }
        double result = switch (operator) {
            case '+' -> left + right;
            case '-' -> left - right;
            case '*' -> left * right;
            case '/' -> left / right;
            default -> left % right;
        };
        if (!Double.isFinite(result)) {
            throw overflow(left + " " + operator + " " + right, "double");
        }
        return new Value.Real(result);
    }

    private static SqlException overflow(String operation, String type) {
        return SqlException.generic("Overflow in " + operation + ": the result is beyond the range of a " + type
                + (type.equals("bigint") ? "; write a decimal, such as 1.0, to compute with more digits" : ""));
    }
}
