package io.squire.fe.sql;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** A value or a condition. Negated forms such as NOT IN are a {@link Not} around the plain one. */
public sealed interface Expression {
    record Null() implements Expression {}

    record Bool(boolean value) implements Expression {}

    record Numeral(BigDecimal value) implements Expression {}

    /** Also {@code DATE '...'} and {@code TIMESTAMP '...'}: the column that it meets gives text its type. */
    record Text(String value) implements Expression {}

    /** A vector or a text query that a client sent as JSON. It stands only as the argument of a search. */
    record Json(JsonNode value) implements Expression {}

    record ColumnName(Name name) implements Expression {}

    record Variable(String name, boolean global) implements Expression {}

    /** The function's name is in lower case. Rarer operators, subscripts and array literals are calls too. */
    record Call(String function, List<Expression> arguments) implements Expression {
        /** Whole numbers give a whole number, as in DataFusion. */
        public static final String DIVIDED_IN_KIND = "/";

        /** The name of a function that has LanceDB's meaning, which may differ from that of SQL's namesake. */
        public static String ofLanceDb(String function) {
            return function + " of LanceDB";
        }
    }

    record CountAll() implements Expression {}

    /** The operator is one of {@code + - * / %}. */
    record Arithmetic(Expression left, char operator, Expression right) implements Expression {}

    record Comparison(Expression left, Operator operator, Expression right) implements Expression {}

    record IsNull(Expression value) implements Expression {}

    record IsBool(Expression value, boolean expected) implements Expression {}

    record In(Expression value, List<Expression> choices) implements Expression {}

    record Between(Expression value, Expression low, Expression high) implements Expression {}

    record Like(Expression value, Expression pattern) implements Expression {}

    /** A text search as a value. MySQL's modes give the row's score, and Doris's a truth. */
    record Match(List<Name> columns, Expression words, Match.Mode mode) implements Expression {
        /** How the words are read. */
        public enum Mode {
            NATURAL_LANGUAGE,
            BOOLEAN,
            ANY,
            ALL,
            PHRASE
        }

        public boolean givesScore() {
            return mode == Mode.NATURAL_LANGUAGE || mode == Mode.BOOLEAN;
        }
    }

    /** The argument of a search that a join takes from each row on its left. */
    record PerRow() implements Expression {}

    record Not(Expression condition) implements Expression {}

    record And(List<Expression> conditions) implements Expression {}

    record Or(List<Expression> conditions) implements Expression {}

    /** With a subject, each branch's {@code when} is a value to compare it with. */
    record Case(Optional<Expression> subject, List<Branch> branches, Expression otherwise) implements Expression {}

    record Branch(Expression when, Expression then) {}

    /** The type's name is in lower case; with {@code array} it is that of the elements. */
    record Cast(Expression value, String type, List<Long> sizes, boolean array) implements Expression {}

    record Collate(Expression value, String collation) implements Expression {}

    /** Stands only in date arithmetic. */
    record Interval(Expression amount, String unit) implements Expression {}

    /** A call with clauses that only an aggregate takes. */
    record Aggregate(Call call, boolean distinct, List<Selection.SortKey> order, Optional<String> separator)
            implements Expression {}

    record Window(Expression function, List<Expression> partition, List<Selection.SortKey> order, Optional<Frame> frame)
            implements Expression {}

    /** Distances from the current row, negative before it. An empty one is unbounded. */
    record Frame(boolean rows, OptionalLong start, OptionalLong end) {}

    record Subquery(Query query) implements Expression {}

    record Exists(Query query) implements Expression {}

    record InQuery(Expression value, Query query) implements Expression {}

    /** How two values are compared. */
    enum Operator {
        EQUAL("="),
        NOT_EQUAL("!="),
        LESS("<"),
        AT_MOST("<="),
        GREATER(">"),
        AT_LEAST(">=");

        private final String symbol;

        Operator(String symbol) {
            this.symbol = symbol;
        }

        static Operator of(String symbol) {
            return Stream.of(values())
                    .filter(operator -> operator.symbol.equals(symbol))
                    .findFirst()
                    .orElse(NOT_EQUAL);
        }

        public String symbol() {
            return symbol;
        }

        /** Whether it holds for two values of which {@code compareTo} gave {@code order}. */
        public boolean holds(int order) {
            return switch (this) {
                case EQUAL -> order == 0;
                case NOT_EQUAL -> order != 0;
                case LESS -> order < 0;
                case AT_MOST -> order <= 0;
                case GREATER -> order > 0;
                case AT_LEAST -> order >= 0;
            };
        }

        /** The same comparison with its sides swapped. */
        public Operator mirrored() {
            return switch (this) {
                case EQUAL, NOT_EQUAL -> this;
                case LESS -> GREATER;
                case AT_MOST -> AT_LEAST;
                case GREATER -> LESS;
                case AT_LEAST -> AT_MOST;
            };
        }
    }
}
