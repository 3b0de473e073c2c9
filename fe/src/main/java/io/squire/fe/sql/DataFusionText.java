package io.squire.fe.sql;

import io.squire.fe.error.SqlException;
import io.squire.fe.sql.grammar.DataFusionLexer;
import io.squire.fe.sql.grammar.DataFusionParser;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;

/** Parses the filters and columns that LanceDB's clients send, of bounded size and depth. Every refusal is a {@link SqlException}. */
public final class DataFusionText {
    private DataFusionText() {}

    /** An expression of Squire's that means the same. */
    public static Expression expression(String text) {
        return new DataFusionBuilder()
                .visit(parse(text, DataFusionParser::singleExpression).expression());
    }

    /** A path of members if it reads as one, and else one name, whatever it holds. */
    public static Name column(String text) {
        try {
            return DataFusionBuilder.name(
                    parse(text, DataFusionParser::singleName).name());
        } catch (SqlException noPath) {
            return Name.of(text);
        }
    }

    private static <T> T parse(String text, Function<DataFusionParser, T> entry) {
        DataFusionParser parser = new DataFusionParser(new CommonTokenStream(new ListTokenSource(tokens(text))));
        parser.removeErrorListeners();
        parser.setErrorHandler(new BailErrorStrategy());
        parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
        try {
            return entry.apply(parser);
        } catch (ParseCancellationException e) {
            Token found = e.getCause() instanceof RecognitionException cause
                    ? cause.getOffendingToken()
                    : parser.getCurrentToken();
            throw SyntaxErrors.at(
                    found,
                    "this has no place in one expression; put text in single quotes, and double a quote inside it");
        }
    }

    private static List<Token> tokens(String text) {
        DataFusionLexer lexer = new DataFusionLexer(CharStreams.fromString(text));
        List<Token> tokens = new ArrayList<>();
        int depth = 0;
        Token token;
        do {
            token = lexer.nextToken();
            tokens.add(token);
            switch (token.getType()) {
                case DataFusionLexer.OPEN, DataFusionLexer.OPEN_BRACKET -> depth++;
                case DataFusionLexer.CLOSE, DataFusionLexer.CLOSE_BRACKET -> depth--;
                // Each unclosed quote costs a scan to the end of the text, so stop at the first.
                case DataFusionLexer.UNRECOGNIZED, DataFusionLexer.COMMENT ->
                    throw SyntaxErrors.at(
                            token,
                            "a comment, a stray sign or a quote that is never closed; put text in single quotes, and double a quote inside it");
                default -> {}
            }
            if (depth > SqlText.MAX_NESTING || tokens.size() > SqlText.MAX_TOKENS) {
                throw SyntaxErrors.at(
                        token,
                        "an expression has at most %d tokens and %d levels; simplify it"
                                .formatted(SqlText.MAX_TOKENS, SqlText.MAX_NESTING));
            }
        } while (token.getType() != Token.EOF);
        return tokens;
    }
}
