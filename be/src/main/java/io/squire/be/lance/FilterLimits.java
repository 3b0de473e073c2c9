package io.squire.be.lance;

import io.squire.be.error.BackendException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses a filter that is deep enough to overflow Lance's native stack, which would end the process. */
public final class FilterLimits {
    public static final int MAX_OPERATORS = 256;

    private static final int MAX_LENGTH = 1 << 20;
    /** A quoted text or name, a list item's sign, or else an operator that adds a level to the tree. */
    private static final Pattern TOKEN = Pattern.compile(
            "'[^']*+'|`[^`]*+`|\"[^\"]*+\"|[,(]\\s*+-|\\d[eE][-+]|(?<operator>\\b(?:AND|OR|NOT)\\b|[-+*/%&^]|\\|++|::)",
            Pattern.CASE_INSENSITIVE);

    private FilterLimits() {}

    public static void check(String filter) {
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
