package io.squire.fe.query;

import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Environment;
import io.squire.fe.expr.Evaluator;
import io.squire.fe.expr.Expressions;
import io.squire.fe.expr.TableScope;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Expression;
import io.squire.thrift.TTextClause;
import io.squire.thrift.TTextMatch;
import io.squire.thrift.TTextSearch;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns MATCH into a search for every row that matches. */
final class TextConditions {
    /** An operator, and then a phrase or a word. */
    private static final Pattern TERM = Pattern.compile("([+-]?)(?:\"([^\"]*+)\"?|([^\\s\"]++))");

    private static final Pattern OTHER_OPERATOR = Pattern.compile("^[<>~(@]|\\)$");

    private TextConditions() {}

    static TTextSearch search(Expression.Match match, TableScope table, Environment environment) {
        if (!Expressions.isConstant(match.words())) {
            throw SqlException.generic(
                    "The words of MATCH must be a constant; to search for the words of each row, join full_text_search with LATERAL");
        }
        Value value = Evaluator.constant(match.words(), environment);
        String words = value.isNull() ? "" : value.text();
        TextClauses clauses = new TextClauses(table);
        List<TTextMatch> columns = match.columns().stream()
                .map(name -> clauses.column(table.resolve(name)))
                .toList();
        TTextClause clause;
        try {
            clause = switch (match.mode()) {
                case NATURAL_LANGUAGE, ANY -> clauses.inAny(columns, new TTextMatch(words));
                case ALL -> clauses.inAny(columns, new TTextMatch(words).setAll_words(true));
                case PHRASE -> clauses.inAny(columns, new TTextMatch(words).setPhrase_slop(0));
                case BOOLEAN -> withOperators(words, columns, clauses);
            };
        } catch (SqlException e) {
            throw SqlException.generic("In the words of MATCH: " + e.getMessage());
        }
        return new TTextSearch(1, 0, true, clause).setScan_unindexed(true).setEvery_match(true);
    }

    /** MySQL's boolean mode. A word that the tokenizer cuts up must occur whole. */
    private static TTextClause withOperators(String words, List<TTextMatch> columns, TextClauses clauses) {
        TTextClause all = new TTextClause().setShould(new ArrayList<>());
        for (Matcher term = TERM.matcher(words); term.find(); ) {
            String word = term.group(3);
            if (word != null && OTHER_OPERATOR.matcher(word).find()) {
                throw SqlException.generic(
                        "boolean mode has the operators +, -, * and double quotes; combine several MATCH with AND and OR in place of < > ~ ( ) and @");
            }
            TTextClause clause = clauses.inAny(
                    columns,
                    word != null && word.endsWith("*")
                            ? new TTextMatch(word.substring(0, word.length() - 1))
                                    .setPrefix(true)
                                    .setAll_words(true)
                            : new TTextMatch(Objects.requireNonNullElse(word, term.group(2))).setPhrase_slop(0));
            switch (term.group(1)) {
                case "+" -> all.addToMust(clause);
                case "-" -> all.addToMust_not(clause);
                default -> all.addToShould(clause);
            }
        }
        return all;
    }
}
