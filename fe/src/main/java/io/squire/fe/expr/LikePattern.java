package io.squire.fe.expr;

import io.squire.fe.error.SqlException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A pattern of LIKE. Matching never backtracks further than the last {@code %}. */
public final class LikePattern {
    private static final int ANY_RUN = -1;
    private static final int ANY_ONE = -2;
    private static final int MAX_CHARS = 4096;

    private static final Pattern WORD = Pattern.compile("[A-Za-z0-9]{3,}");

    private final int[] parts;

    public LikePattern(String pattern) {
        if (pattern.length() > MAX_CHARS) {
            throw SqlException.generic("A LIKE pattern may have at most " + MAX_CHARS + " characters");
        }
        int[] points = pattern.codePoints().toArray();
        IntStream.Builder parsed = IntStream.builder();
        for (int i = 0; i < points.length; i++) {
            if (points[i] == '\\' && i + 1 < points.length) {
                parsed.add(points[++i]);
            } else {
                parsed.add(points[i] == '%' ? ANY_RUN : points[i] == '_' ? ANY_ONE : points[i]);
            }
        }
        parts = parsed.build().toArray();
    }

    public boolean matchesIgnoringCase(String text) {
        int[] points = text.codePoints().toArray();
        int part = 0;
        int lastRun = -1;
        int runEnd = 0;
        for (int at = 0; at < points.length; ) {
            if (part < parts.length && parts[part] == ANY_RUN) {
                lastRun = part++;
                runEnd = at;
            } else if (part < parts.length
                    && (parts[part] == ANY_ONE || LetterCase.lower(parts[part]) == LetterCase.lower(points[at]))) {
                part++;
                at++;
            } else if (lastRun >= 0) {
                part = lastRun + 1;
                at = ++runEnd;
            } else {
                return false;
            }
        }
        return Arrays.stream(parts, part, parts.length).allMatch(rest -> rest == ANY_RUN);
    }

    /** A regular expression, in RE2's syntax, that matches the same whole texts. */
    public String regex() {
        return Arrays.stream(parts)
                .mapToObj(part ->
                        part == ANY_RUN ? ".*" : part == ANY_ONE ? "." : "\\x{" + Integer.toHexString(part) + "}")
                .collect(Collectors.joining("", "(?s)", ""));
    }

    /** The text with which every match starts. */
    String prefix() {
        int[] fixed = Arrays.stream(parts).takeWhile(part -> part >= 0).toArray();
        return new String(fixed, 0, fixed.length);
    }

    /**
     * A word that every match contains, for an NGRAM index to look up. Lance's finds no rows for anything but three or
     * more letters and digits.
     */
    Optional<String> innerWord() {

        StringBuilder text = new StringBuilder();
        Arrays.stream(parts).forEach(part -> text.appendCodePoint(part < 0 ? ' ' : part));
        return WORD.matcher(text).results().map(MatchResult::group).max(Comparator.comparingInt(String::length));
    }

    /** Escapes only what needs it, because engines disagree on a backslash before anything else. */
    String canonical() {
        StringBuilder out = new StringBuilder();
        for (int part : parts) {
            switch (part) {
                case ANY_RUN -> out.append('%');
                case ANY_ONE -> out.append('_');
                case '%', '_', '\\' -> out.append('\\').appendCodePoint(part);
                default -> out.appendCodePoint(part);
            }
        }
        return out.toString();
    }
}
