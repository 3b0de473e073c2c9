package io.squire.be.text;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.squire.be.segment.SegmentFiles;
import io.squire.be.storage.LocalStorage;
import io.squire.be.testing.BackendTestBase;
import io.squire.be.testing.Tables;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.lucene.search.PrefixQuery;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.automaton.Automaton;
import org.apache.lucene.util.automaton.ByteRunAutomaton;
import org.junit.jupiter.api.Test;

class VocabularyTest extends BackendTestBase {
    /** More than a node holds without a table, and some of several bytes. */
    private static final String LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789αβγджз";

    private final Random random = new Random(1);
    private final List<String> words = Stream.generate(this::word).limit(3000).toList();

    @Test
    void itHoldsTheWordsThatLanceIndexed() throws IOException {
        Vocabulary vocabulary = Vocabulary.of(indexed()).orElseThrow();
        assertThat(startingWith("", vocabulary)).isEqualTo(Set.copyOf(words));
        for (String word : words.subList(0, 50)) {
            String start = word.substring(0, 1 + random.nextInt(word.length()));
            assertThat(startingWith(start, vocabulary))
                    .isEqualTo(words.stream()
                            .filter(other -> other.startsWith(start))
                            .collect(Collectors.toSet()));
        }
    }

    @Test
    void eachTermHasANumberOfItsOwn() throws IOException {
        Vocabulary vocabulary = Vocabulary.of(indexed()).orElseThrow();
        Set<String> terms = Set.copyOf(words);
        assertThat(terms.stream()
                        .map(term -> vocabulary.number(term).orElseThrow())
                        .sorted()
                        .toList())
                .isEqualTo(IntStream.range(0, terms.size()).boxed().toList());
        assertThat(vocabulary.number(words.get(0) + "_")).isEmpty();
    }

    @Test
    void damagedBytesAreNotRead() throws IOException {
        byte[] whole = indexed();
        for (int i = 0; i < 200; i++) {
            byte[] damaged = whole.clone();
            damaged[random.nextInt(whole.length)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
            assertThat(Vocabulary.of(damaged)).isEmpty();
            assertThat(Vocabulary.of(Arrays.copyOf(whole, random.nextInt(whole.length))))
                    .isEmpty();
        }
    }

    @Test
    void whatSquireWritesIsReadBackWithEachTermsPlace() {
        List<BytesRef> terms =
                words.stream().map(BytesRef::new).distinct().sorted().toList();

        Vocabulary vocabulary = Vocabulary.of(VocabularyWriter.write(terms)).orElseThrow();

        assertThat(startingWith("", vocabulary)).isEqualTo(Set.copyOf(words));
        assertThat(terms.stream()
                        .map(term -> vocabulary.number(term.utf8ToString()).orElseThrow()))
                .containsExactlyElementsOf(
                        IntStream.range(0, terms.size()).boxed().toList());
    }

    private String word() {
        return random.ints(1 + random.nextInt(8), 0, LETTERS.length())
                .mapToObj(at -> LETTERS.substring(at, at + 1))
                .collect(Collectors.joining());
    }

    private byte[] indexed() throws IOException {
        Tables.writer(
                        table,
                        List.of(Tables.field("t", new ArrowType.Utf8())),
                        words.size(),
                        (root, row) -> ((VarCharVector) root.getVector("t"))
                                .setSafe(row, words.get(row).getBytes(StandardCharsets.UTF_8)))
                .execute()
                .close();
        be.commit(be.create(table, "i", "t", "INVERTED")
                .setProperties_json(
                        "{\"stem\": \"false\", \"remove_stop_words\": \"false\", \"ascii_folding\": \"false\"}"));
        SegmentFiles files = new SegmentFiles(
                new LocalStorage(table),
                be.describe(table).getIndexes().get(0).getSegments().get(0).getUuid());
        List<byte[]> parts = new ArrayList<>();
        for (String file : files.sizes().keySet()) {
            if (file.endsWith("tokens.lance")) {
                files.read(
                        file,
                        Tables.ALLOCATOR,
                        batch -> parts.add(
                                (byte[]) batch.getVector("_token_fst_bytes").getObject(0)));
            }
        }
        return Iterables.getOnlyElement(parts);
    }

    private static Set<String> startingWith(String start, Vocabulary vocabulary) {
        Set<String> terms = new HashSet<>();
        Automaton wanted = PrefixQuery.toAutomaton(new BytesRef(start));
        vocabulary.collect(
                new ByteRunAutomaton(wanted, true, Integer.MAX_VALUE), any -> true, Integer.MAX_VALUE, terms);
        return terms;
    }
}
