package io.squire.fe.sql;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.grammar.SqlLexer;
import io.squire.fe.sql.grammar.SqlParser;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;

/** Parses SQL of bounded size and depth. Every refusal is a {@link SqlException}. */
public final class SqlText {
    static final int MAX_CHARS = 4 << 20;
    static final int MAX_TOKENS = 250_000;
    static final int MAX_NESTING = Nesting.MAX_DEPTH;

    /** Most names in the arguments of a search, which then need no parser. */
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_]\\w*+(?:\\.[A-Za-z_]\\w*+){0,3}");

    private SqlText() {}

    /** Checks the syntax of a statement, and counts its parameters. */
    public static int prepare(String sql) {
        List<Token> tokens = tokens(sql);
        int count = Parameters.count(tokens);
        // This text fits wherever a parameter can stand.
        parse(
                Parameters.bind(tokens, Collections.nCopies(count, new Parameter.Text("0"))),
                SqlParser.RULE_singleStatement,
                SqlParser::singleStatement);
        return count;
    }

    public static Statement statement(String sql) {
        return statement(sql, List.of());
    }

    public static Statement statement(String sql, List<Parameter> parameters) {
        return new Template(sql).bind(parameters);
    }

    public static Expression expression(String sql) {
        return new ExpressionBuilder()
                .visit(parse(tokens(sql), SqlParser.RULE_singleExpression, SqlParser::singleExpression)
                        .expression());
    }

    public static Name name(String sql) {
        if (PLAIN_NAME.matcher(sql).matches()) {
            return new Name(Splitter.on('.').splitToList(sql));
        }
        return Tokens.name(parse(tokens(sql), SqlParser.RULE_singleName, SqlParser::singleName)
                .name());
    }

    /** Text as a literal that reads back as that text. */
    public static String quoteString(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    /** The text that a literal in quotes stands for. */
    public static String unquoteString(String literal) {
        return Tokens.string(new CommonToken(SqlLexer.STRING, literal));
    }

    @CanIgnoreReturnValue
    static <T> T parse(List<Token> tokens, int rule, Function<SqlParser, T> entry) {
        SqlParser parser = new SqlParser(new CommonTokenStream(new ListTokenSource(tokens)));
        parser.removeErrorListeners();
        parser.setErrorHandler(new BailErrorStrategy());
        // The fast mode decides nearly everything; only its refusals need the exact one.
        for (PredictionMode mode : List.of(PredictionMode.SLL, PredictionMode.LL)) {
            parser.reset();
            parser.getInterpreter().setPredictionMode(mode);
            try {
                return entry.apply(parser);
            } catch (ParseCancellationException refused) {
                // Explained below.
            }
        }
        throw SyntaxErrors.explain(tokens, Expectations.firstMismatch(rule, tokens));
    }

    static List<Token> tokens(String sql) {
        List<Token> tokens = lex(sql);
        boolean hidden = tokens.stream().anyMatch(token -> token.getType() == SqlLexer.EXECUTABLE_COMMENT);
        return Spellings.joined(hidden ? lex(Spellings.uncommented(sql, tokens)) : tokens);
    }

    private static List<Token> lex(String sql) {
        if (sql.length() > MAX_CHARS) {
            throw SqlException.generic("The statement has " + sql.length() + " characters, and the limit is "
                    + MAX_CHARS + "; shorten it");
        }
        SqlLexer lexer = new SqlLexer(CharStreams.fromString(sql));
        List<Token> tokens = new ArrayList<>();
        Nesting nesting = new Nesting();
        Token token;
        do {
            token = lexer.nextToken();
            tokens.add(token);
            nesting.accept(token);
            if (tokens.size() > MAX_TOKENS) {
                throw SqlException.generic("The statement has more than " + MAX_TOKENS + " tokens; shorten it");
            }
            // Each unclosed comment costs a scan to the end of the text, so stop at the first.
            if (token.getType() == SqlLexer.OPEN_COMMENT) {
                throw SyntaxErrors.at(token, "this comment is never closed");
            }
            if (token.getType() == SqlLexer.OPEN_QUOTE) {
                throw SyntaxErrors.at(token, "this " + token.getText() + " is never closed");
            }
        } while (token.getType() != Token.EOF);
        return tokens;
    }

    /** In upper case. */
    public static List<String> keywords() {
        return IntStream.rangeClosed(1, SqlParser.VOCABULARY.getMaxTokenType())
                .mapToObj(SqlParser.VOCABULARY::getDisplayName)
                .filter(name -> name.matches("'[A-Z_]+'"))
                .map(name -> name.replace("'", ""))
                .toList();
    }
}
