package io.squire.fe.sql;

import io.squire.fe.sql.Statement.Assignment;
import io.squire.fe.sql.grammar.SqlParser;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.antlr.v4.runtime.tree.ParseTree;

/** Brings the several spellings of SET down to assignments. */
final class Assignments {
    private Assignments() {}

    static Stream<Assignment> of(SqlParser.AssignmentContext context) {
        if (context instanceof SqlParser.SetNamesContext names) {
            return Stream.of("character_set_client", "character_set_connection", "character_set_results")
                    .map(variable -> new Assignment(variable, false, bareWord(Tokens.word(names.word(0)))));
        }
        SqlParser.SetVariableContext set = (SqlParser.SetVariableContext) context;
        ExpressionBuilder expressions = new ExpressionBuilder();
        Expression.Variable variable = set.variable() == null
                ? new Expression.Variable(Tokens.identifier(set.identifier()), ExpressionBuilder.isGlobal(set.scope()))
                : expressions.visitVariable(set.variable());
        Expression value =
                set.ON() == null ? unwrapped(expressions.visit(set.expression())) : new Expression.Bool(true);
        return Stream.of(new Assignment(
                variable.name(),
                variable.global(),
                value instanceof Expression.ColumnName word
                        ? bareWord(word.name().toString())
                        : Optional.of(value)));
    }

    static Assignment of(SqlParser.TransactionModeContext mode, boolean global) {
        if (mode.isolation() == null) {
            return new Assignment(
                    "transaction_read_only", global, Optional.of(new Expression.Bool(mode.ONLY() != null)));
        }
        return new Assignment(
                "transaction_isolation",
                global,
                bareWord(mode.isolation().children.stream()
                        .map(ParseTree::getText)
                        .collect(Collectors.joining("-"))));
    }

    /** Drivers write (SELECT value) for a value. */
    private static Expression unwrapped(Expression value) {
        return value instanceof Expression.Subquery nested
                        && nested.query().isPlain()
                        && nested.query().source().isEmpty()
                        && nested.query().selection().equals(Selection.ALL)
                        && nested.query().items().size() == 1
                        && nested.query().items().get(0) instanceof Query.Value only
                ? only.expression()
                : value;
    }

    private static Optional<Expression> bareWord(String word) {
        return word.equalsIgnoreCase("default") ? Optional.empty() : Optional.of(new Expression.Text(word));
    }
}
