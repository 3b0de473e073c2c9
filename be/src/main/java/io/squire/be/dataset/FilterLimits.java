package io.squire.be.dataset;

import io.squire.be.error.BackendException;
import io.squire.common.index.FieldPath;
import io.squire.thrift.TField;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What can be told from the text of a predicate in Lance's SQL. */
public final class Filters {
    public static final int MAX_OPERATORS = 256;

    private static final int MAX_LENGTH = 1 << 20;
    /** A quoted text or name, a list item's sign, or else an operator that adds a level to the tree. */
    private static final Pattern TOKEN = Pattern.compile(
            "'[^']*+'|`[^`]*+`|\"[^\"]*+\"|[,(]\\s*+-|\\d[eE][-+]|(?<operator>\\b(?:AND|OR|NOT)\\b|[-+*/%&^]|\\|++|::)",
            Pattern.CASE_INSENSITIVE);

    private static final Pattern NEGATION = Pattern.compile(
            "'[^']*+'|`[^`]*+`|\"[^\"]*+\"|(?<not>\\b(?:NOT|FALSE|DISTINCT)\\b|!=|<>)", Pattern.CASE_INSENSITIVE);

    private static final Pattern NAME = Pattern.compile("`((?:[^`]|``)*+)`");
    private static final Pattern PATH = Pattern.compile("'[^']*+'|(?<path>`(?:[^`]|``)*+`(?:\\.`(?:[^`]|``)*+`)*+)");

    private Filters() {}

    /** Whether a column's name occurs in a filter. It may err towards yes. */
    public static boolean mentions(String filter, TField column) {
        String name = column.getName().replace("`", "``");
        for (int at = 0; at + name.length() <= filter.length(); at++) {
            if (filter.regionMatches(true, at, name, 0, name.length())
                    && !isInWord(filter, at - 1)
                    && !isInWord(filter, at + name.length())) {
                return true;
            }
        }
        return false;
    }

    /** The columns and members that a filter names in backticks, as the frontend spells them. */
    public static List<FieldPath> columns(String filter, List<TField> schema) {
        List<FieldPath> found = new ArrayList<>();
        for (Matcher path = PATH.matcher(filter); path.find(); ) {
            if (path.group("path") != null) {
                List<String> names = NAME.matcher(path.group("path"))
                        .results()
                        .map(name -> name.group(1).replace("``", "`"))
                        .toList();
                found.addAll(FieldPath.matching(schema, names));
            }
        }
        return found;
    }

    /** Whether an index may answer a part of it by the rows that it does not find. It may err towards yes. */
    static boolean negates(String filter) {
        for (Matcher token = NEGATION.matcher(filter); token.find(); ) {
            if (token.group("not") != null) {
                return true;
            }
        }
        return false;
    }

    private static boolean isInWord(String text, int at) {
        return at >= 0 && at < text.length() && (Character.isLetterOrDigit(text.charAt(at)) || text.charAt(at) == '_');
    }

    /** Refuses one that is deep enough to overflow Lance's native stack, which would end the process. */
    public static void check(@Nullable String filter) {
        if (filter == null) {
            return;
        }
        if (filter.length() > MAX_LENGTH) {
            throw BackendException.invalid("The filter is longer than " + MAX_LENGTH + " characters; split the query");
        }
        int operators = 0;
        for (Matcher token = TOKEN.matcher(filter); token.find(); ) {
            if (token.group("operator") != null && ++operators > MAX_OPERATORS) {
                throw BackendException.invalid("The filter has more than " + MAX_OPERATORS
                        + " logical and arithmetic operators; use IN (...) for a list of values");
            }
        }
    }
}
