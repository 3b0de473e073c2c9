package io.squire.be.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.lucene.util.automaton.Automaton;
import org.apache.lucene.util.automaton.Operations;
import org.junit.jupiter.api.Test;

class SortedTermsTest {
    private static final List<String> LETTERS = List.of("a", "b", "c", "é", "😀", "😁");

    @Test
    void itFindsWhatRunningTheAutomatonOnEveryTermDoes() {
        Random random = new Random(1);
        Supplier<String> word = () -> random.ints(1 + random.nextInt(5), 0, LETTERS.size())
                .mapToObj(LETTERS::get)
                .collect(Collectors.joining());
        Set<String> terms = Stream.generate(word).limit(2000).collect(Collectors.toSet());
        SortedTerms sorted = new SortedTerms(terms);

        for (int round = 0; round < 200; round++) {
            Automaton near = Variants.ofTypos(word.get(), word.get(), 1 + round % 2, round % 3)
                    .terms();

            assertThat(sorted.acceptedBy(near))
                    .isEqualTo(terms.stream()
                            .filter(term -> Operations.run(near, term))
                            .sorted()
                            .toList());
        }
    }
}
