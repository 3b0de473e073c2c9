package io.squire.fe.sql;

import com.google.common.collect.Lists;
import io.squire.fe.sql.grammar.SqlLexer;
import io.squire.fe.sql.grammar.SqlParser;
import java.util.List;
import java.util.function.IntFunction;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.WritableToken;
import org.jspecify.annotations.Nullable;

/** A statement with parameters. It is parsed again only when one is of another kind than before. Used by one thread at a time. */
public final class Template {
    private final List<Token> tokens;
    private List<Token> parsed = List.of();
    private SqlParser.@Nullable SingleStatementContext tree;

    private @Nullable String redacted;

    public Template(String sql) {
        this.tokens = SqlText.tokens(sql);
    }

    public Statement bind(List<Parameter> parameters) {
        List<Token> bound = Parameters.bind(tokens, parameters);
        if (tree == null || !Lists.transform(bound, Token::getType).equals(Lists.transform(parsed, Token::getType))) {
            tree = SqlText.parse(bound, SqlParser.RULE_singleStatement, SqlParser::singleStatement);
            parsed = bound;
        }
        // The tree holds the tokens that it was made of.
        setValues(i -> bound.get(i).getText());
        try {
            return tree.statement() == null ? new Statement.NoOp() : new StatementBuilder().visit(tree.statement());
        } finally {
            // A value may be large, or a secret.
            setValues(i -> "");
        }
    }

    /** The text without its values. Ask only once {@link #bind} has succeeded. */
    public String redacted() {
        if (redacted == null) {
            redacted = Redaction.of(tokens);
        }
        return redacted;
    }

    private void setValues(IntFunction<String> texts) {
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.get(i).getType() == SqlLexer.PARAMETER) {
                ((WritableToken) parsed.get(i)).setText(texts.apply(i));
            }
        }
    }
}
