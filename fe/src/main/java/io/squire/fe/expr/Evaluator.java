package io.squire.fe.expr;

import com.google.common.collect.ImmutableSet;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Computes expressions over constants and the frontend's own listings, with the engine's types. Lance and the engine get
 * their constants from here. Text compares ignoring case, as in MySQL.
 */
public final class Evaluator {
    private static final int MAX_TEXT_CHARS = 1 << 20;

    private static final ImmutableSet<String> FUNCTIONS =
            ImmutableSet.of("concat", "coalesce", "ifnull", "lower", "upper", "length", "char_length", "abs");
    private static final ImmutableSet<String> SESSION_FUNCTIONS = ImmutableSet.of(
            "database",
            "schema",
            "current_catalog",
            "version",
            "connection_id",
            "user",
            "session_user",
            "system_user",
            "current_user",
            "now",
            "current_timestamp");
    private static final ImmutableSet<Class<? extends Expression>> FORMS = ImmutableSet.of(
            Expression.Null.class,
            Expression.Bool.class,
            Expression.Numeral.class,
            Expression.Text.class,
            Expression.ColumnName.class,
            Expression.Variable.class,
            Expression.Arithmetic.class,
            Expression.Comparison.class,
            Expression.IsNull.class,
            Expression.IsBool.class,
            Expression.In.class,
            Expression.Between.class,
            Expression.Like.class,
            Expression.Not.class,
            Expression.And.class,
            Expression.Or.class);

    private final Environment environment;
    private final Function<Name, Value> columns;

    private record Operand(Expression expression, Value value) {}

    public Evaluator(Environment environment, Function<Name, Value> columns) {
        this.environment = environment;
        this.columns = columns;
    }

    public static Value constant(Expression expression, Environment environment) {
        return new Evaluator(environment, name -> {
                    throw SqlException.generic(
                            "Unknown column '" + name + "'; there is no table here, and text needs quotes");
                })
                .evaluate(expression);
    }

    /** Whether it can compute this node, given the values of its parts. */
    static boolean knows(Expression node) {
        return node instanceof Expression.Call call
                ? (call.arguments().isEmpty() ? SESSION_FUNCTIONS : FUNCTIONS).contains(call.function())
                : FORMS.contains(node.getClass());
    }

    /** Neither may be NULL. */
    public static int compare(Value left, Value right) {
        return left.isNumber() || right.isNumber()
                ? left.toNumber().compareTo(right.toNumber())
                : LetterCase.compareIgnoringCase(left.text(), right.text());
    }

    public Value evaluate(Expression expression) {
        if (expression instanceof Expression.Null) {
            return Value.none();
        } else if (expression instanceof Expression.Bool bool) {
            return Value.of(bool.value());
        } else if (expression instanceof Expression.Numeral numeral) {
            return new Value.Numeric(numeral.value());
        } else if (expression instanceof Expression.Text text) {
            return Value.of(text.value());
        } else if (expression instanceof Expression.ColumnName column) {
            return columns.apply(column.name());
        } else if (expression instanceof Expression.Variable variable) {
            Value value = environment.variable(variable.name(), variable.global());
            // A variable keeps a time as text.
            return value instanceof Value.Moment ? Value.of(value.text()) : value;
        } else if (expression instanceof Expression.Call call) {
            return call(
                    call.function(),
                    call.arguments().stream().map(this::evaluate).toList());
        } else if (expression instanceof Expression.Arithmetic sum) {
            return RelativeTime.of(sum)
                    .map(time -> time.at(environment))
                    .orElseGet(() -> ValueArithmetic.apply(number(sum.left()), sum.operator(), number(sum.right())));
        }
        return condition(expression);
    }

    private Value condition(Expression expression) {
        if (expression instanceof Expression.Comparison test) {
            return holds(operand(test.left()), test.operator(), operand(test.right()));
        } else if (expression instanceof Expression.IsNull test) {
            return Value.of(evaluate(test.value()).isNull());
        } else if (expression instanceof Expression.IsBool test) {
            Value value = number(test.value());
            return Value.of(!value.isNull() && value.isTrue() == test.expected());
        } else if (expression instanceof Expression.In test) {
            Operand value = operand(test.value());
            return junction(
                    true,
                    test.choices().stream().map(choice -> holds(value, Expression.Operator.EQUAL, operand(choice))));
        } else if (expression instanceof Expression.Between test) {
            Operand value = operand(test.value());
            return junction(
                    false,
                    Stream.of(
                            holds(value, Expression.Operator.AT_LEAST, operand(test.low())),
                            holds(value, Expression.Operator.AT_MOST, operand(test.high()))));
        } else if (expression instanceof Expression.Like test) {
            Value value = evaluate(test.value());
            Value pattern = evaluate(test.pattern());
            return value.isNull() || pattern.isNull()
                    ? Value.none()
                    : Value.of(new LikePattern(pattern.text()).matchesIgnoringCase(value.text()));
        } else if (expression instanceof Expression.Not not) {
            Value value = number(not.condition());
            return value.isNull() ? value : Value.of(!value.isTrue());
        } else if (expression instanceof Expression.And and) {
            return junction(false, and.conditions().stream().map(this::number));
        } else if (expression instanceof Expression.Or or) {
            return junction(true, or.conditions().stream().map(this::number));
        }
        throw SqlException.generic(
                "Aggregates, subqueries, CASE, CAST, COLLATE and INTERVAL are supported only in SELECT");
    }

    private Value number(Expression expression) {
        return evaluate(expression).asNumber();
    }

    private Operand operand(Expression expression) {
        return new Operand(expression, evaluate(expression));
    }

    private Value holds(Operand left, Expression.Operator operator, Operand right) {
        Value first = read(left, right.value());
        Value second = read(right, left.value());
        return first.isNull() || second.isNull() ? Value.none() : Value.of(operator.holds(compare(first, second)));
    }

    /** Text takes the type of what it meets. If it is no such value, a constant is refused, and a row's is NULL. */
    private Value read(Operand operand, Value other) {
        Value value = operand.value();
        if (!(value instanceof Value.Text) || !(other.isNumber() || other instanceof Value.Moment)) {
            return value;
        }
        try {
            return other.isNumber()
                    ? new Value.Numeric(value.toNumber())
                    : Value.of(TimeText.parse(value).wallClockText(environment.zone()));
        } catch (SqlException unfit) {
            if (Expressions.isConstant(operand.expression())) {
                throw unfit;
            }
            return Value.none();
        }
    }

    /** OR if {@code decisive} is true, else AND. Looks at every part, so that a mistake in any is reported. */
    private static Value junction(boolean decisive, Stream<Value> parts) {
        List<Value> all = parts.toList();
        if (all.stream().anyMatch(part -> !part.isNull() && part.isTrue() == decisive)) {
            return Value.of(decisive);
        }
        return all.contains(Value.none()) ? Value.none() : Value.of(!decisive);
    }

    private Value call(String function, List<Value> arguments) {
        return switch (function) {
            case "concat" -> concat(arguments);
            case "coalesce", "ifnull" -> coalesce(arguments);
            case "lower" -> unary(function, arguments, value -> Value.of(LetterCase.lower(value.text())));
            case "upper" -> unary(function, arguments, value -> Value.of(LetterCase.upper(value.text())));
            case "length" ->
                unary(function, arguments, value -> Value.of(value.text().getBytes(StandardCharsets.UTF_8).length));
            case "char_length" ->
                unary(
                        function,
                        arguments,
                        value -> Value.of(value.text().codePoints().count()));
            case "abs" -> unary(function, arguments, value -> ValueArithmetic.abs(value.asNumber()));
            default ->
                environment
                        .function(function)
                        .filter(value -> arguments.isEmpty())
                        .orElseThrow(() -> SqlException.generic("Function " + function + " with " + arguments.size()
                                + " argument(s) is not supported"));
        };
    }

    /** The first that is not NULL, as text or a double if another one is. */
    private static Value coalesce(List<Value> choices) {
        List<Value> present = choices.stream().filter(value -> !value.isNull()).toList();
        if (present.isEmpty()) {
            return Value.none();
        }
        Value first = present.get(0);
        if (!present.stream().allMatch(Value::isNumber)) {
            return present.stream().allMatch(Value.Moment.class::isInstance) ? first : Value.of(first.text());
        }
        return present.stream().anyMatch(Value.Real.class::isInstance)
                ? new Value.Real(first.toBounded().doubleValue())
                : first;
    }

    private static Value concat(List<Value> parts) {
        if (parts.stream().mapToLong(part -> part.text().length()).sum() > MAX_TEXT_CHARS) {
            throw SqlException.generic("The result of concat may have at most " + MAX_TEXT_CHARS + " characters");
        }
        return parts.contains(Value.none())
                ? Value.none()
                : Value.of(parts.stream().map(Value::text).collect(Collectors.joining()));
    }

    private static Value unary(String function, List<Value> arguments, UnaryOperator<Value> body) {
        if (arguments.size() != 1) {
            throw SqlException.generic("Function " + function + " takes one argument");
        }
        return arguments.get(0).isNull() ? Value.none() : body.apply(arguments.get(0));
    }
}
