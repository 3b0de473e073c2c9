package io.squire.fe.engine;

import io.squire.fe.expr.LetterCase;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** {@link LetterCase} in DuckDB's dialect. Only a text with a letter that DuckDB maps otherwise is taken apart. */
final class CaseMapping {
    static final CaseMapping LOWER = new CaseMapping("lower", LetterCase::lower, LetterCase.irregularCapitals());
    static final CaseMapping UPPER = new CaseMapping("upper", LetterCase::upper, LetterCase.irregularSmallLetters());

    private final UnaryOperator<String> meaning;
    private final String template;

    private CaseMapping(String function, UnaryOperator<String> meaning, IntStream irregular) {
        List<String> letters = irregular.mapToObj(Character::toString).toList();
        this.meaning = meaning;
        this.template =
                ("CASE WHEN regexp_matches($1, '[%2$s]') THEN list_aggregate(list_transform(string_split($1, ''),"
                                + " lambda letter: coalesce(string_split('%3$s', ',')[strpos('%2$s', letter)], %1$s(letter))),"
                                + " 'string_agg', '') ELSE %1$s($1) END")
                        .formatted(
                                function,
                                String.join("", letters),
                                letters.stream().map(meaning).collect(Collectors.joining(",")));
    }

    Typed apply(Typed text) {
        return text.constantText()
                .map(constant -> Typed.text(meaning.apply(constant)).collated(text.collation()))
                .orElseGet(() -> Typed.of(text.type(), template, text));
    }
}
