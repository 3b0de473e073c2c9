package io.squire.regression.model;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Random cells. No two words share a stem, so the model needs no tokenizer. */
final class Values {
    static final String SCHEMA = "id int64, x int32, f int32, s utf8, tags list(utf8), body utf8, v vector(16)";
    static final List<String> COLUMNS = List.of("x", "f", "s", "tags", "body", "v");
    static final List<String> WORDS = List.of(
            "copper", "kettle", "garden", "hose", "walnut", "desk", "linen", "shirt", "brass", "lamp", "wool", "scarf",
            "glass", "bowl", "steel", "pan");
    static final String COMMON_WORD = "item";
    static final String ABSENT_WORD = "zeppelin";
    /** Its middle is a stop word that Lance 7 lacks. Its words stand nowhere else. */
    static final String SAYING = "love your dog";

    /** "My copper kettle", without a space to mark its words. */
    static final String SENTENCE = "我的铜水壶";

    private static final int DIMENSION = 16;

    private final Random random;
    private final boolean withNulls;

    /** @param withNulls false for the oldest file format, which keeps neither NULL nor an empty list */
    Values(Random random, boolean withNulls) {
        this.withNulls = withNulls;
        this.random = random;
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean oneIn(int cases) {
        return below(cases) == 0;
    }

    <T> T anyOf(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    /** In a new row {@code x} is the id, so that zones tell rows apart. */
    Item newItem(long id, Collection<String> columns) {
        Item item = cells(columns).with("id", id);
        return item.number("x") == null ? item : item.with("x", (int) id);
    }

    Item cells(Collection<String> columns) {
        Map<String, Object> cells = new LinkedHashMap<>();
        columns.forEach(column -> cells.put(column, cell(column)));
        return new Item(cells);
    }

    /** Around one of four centres, in sixty-fourths, which every text format keeps exactly. */
    float[] vector() {
        int centre = below(4);
        float[] vector = new float[DIMENSION];
        for (int d = 0; d < DIMENSION; d++) {
            vector[d] = (d % 4 == centre ? 1 : 0) + (below(129) - 64) / 64f;
        }
        return vector;
    }

    private @Nullable Object cell(String column) {
        if (withNulls && !column.equals("f") && oneIn(25)) {
            return null;
        }
        return switch (column) {
            case "f" -> below(3);
            case "s" -> anyOf(WORDS) + "-" + below(30);
            case "tags" -> words(below(3) + (withNulls ? 0 : 1));
            case "body" -> body();
            case "v" -> vector();
            default -> oneIn(2) ? below(400) : 9000 + below(1000);
        };
    }

    private String body() {
        List<String> words = words(1 + below(4));
        words.add(below(words.size()), COMMON_WORD);
        if (oneIn(8)) {
            words.add(SAYING);
        }
        if (oneIn(10)) {
            words.add(0, SENTENCE);
        }
        words.add("lot" + below(2000));
        return String.join(" ", words);
    }

    private List<String> words(int count) {
        List<String> words = new ArrayList<>();
        while (words.size() < count) {
            words.add(anyOf(WORDS));
        }
        return words;
    }
}
