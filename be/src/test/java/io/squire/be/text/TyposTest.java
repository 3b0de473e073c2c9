package io.squire.be.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.common.index.TextOptions;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.lucene.util.automaton.CharacterRunAutomaton;
import org.junit.jupiter.api.Test;

class TyposTest {
    /** Of one to four bytes. */
    private static final List<String> LETTERS = List.of("a", "b", "ж", "ア", "𐐨");

    private final Random random = new Random(1);

    @Test
    void twoTyposAreThoseOfLucenesAutomaton() {
        for (int round = 0; round < 200; round++) {
            Typos typos = Typos.of(word(5), 1 + random.nextInt(2), random.nextInt(3));
            CharacterRunAutomaton exact = new CharacterRunAutomaton(typos.candidates());
            for (int i = 0; i < 100; i++) {
                String term = word(6);
                assertThat(typos.includes(term)).as("%s in %s", term, typos).isEqualTo(exact.run(term));
            }
        }
    }

    @Test
    void theCandidatesLackNoTermWithMoreTypos() {
        for (int edits = 3; edits <= TextOptions.MAX_TYPOS; edits++) {
            Typos typos = Typos.of(word(12), edits, random.nextInt(2));
            CharacterRunAutomaton candidates = new CharacterRunAutomaton(typos.candidates());
            for (int i = 0; i < 2000; i++) {
                String term = word(20);
                assertThat(!typos.includes(term) || candidates.run(term))
                        .as("%s in %s", term, typos)
                        .isTrue();
            }
        }
    }

    @Test
    void aLongWordTakesTheMostTypos() {
        String word = "ж".repeat(64);
        Variants variants = Variants.ofTypos(word, word, TextOptions.MAX_TYPOS, 0);

        assertThat((Predicate<String>) variants::admitsTerm)
                .accepts("a".repeat(8) + word.substring(8), word.substring(8), word + "a".repeat(8))
                .rejects("a".repeat(9) + word.substring(9), word.substring(9), word + "a".repeat(9));
    }

    private String word(int mostLetters) {
        return random.ints(1 + random.nextInt(mostLetters), 0, LETTERS.size())
                .mapToObj(LETTERS::get)
                .collect(Collectors.joining());
    }
}
