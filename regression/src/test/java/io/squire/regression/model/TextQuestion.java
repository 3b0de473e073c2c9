package io.squire.regression.model;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A text search for every match, and then for one page of them unless {@code topK} is 0. */
record TextQuestion(Form form, String query, Condition filter, int topK, int offset) implements Question {
    private static final int EVERY_ROW = 5000;

    enum Form {
        OR,
        AND,
        PHRASE,
        /** This one and those after it mean something else to LanceDB, which is not asked them. */
        ONE_TYPO,
        PREFIX,
        /** The first word without the second. */
        BUT_NOT,
        /** Some letters of a Chinese sentence. */
        PART
    }

    @Override
    public String family() {
        return "text " + form.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public void check(Reader reader, State state, Recall recall) throws WrongAnswer, SQLException {
        if (form.compareTo(Form.ONE_TYPO) >= 0 && !(reader instanceof SquireReader)) {
            return;
        }
        List<Item> matching = state.where(row -> filter.holds(row) && matches(row.text("body")));
        List<Hit> all = reader.text(new TextQuestion(form, query, filter, EVERY_ROW, 0));
        WrongAnswer.requireRows(Hit.ids(all), matching, matching.size());
        if (topK == 0) {
            return;
        }
        List<Hit> page = reader.text(this);
        WrongAnswer.requireRows(Hit.ids(page), matching, WrongAnswer.pageSize(matching.size(), topK, offset));
        // Scores depend on what the index has seen, so the model takes them from the whole answer.
        List<Double> best = all.stream()
                .map(Hit::rank)
                .sorted(Comparator.reverseOrder())
                .skip(offset)
                .limit(topK)
                .toList();
        for (int i = 0; i < page.size(); i++) {
            WrongAnswer.require(
                    Math.abs(page.get(i).rank() - best.get(i)) <= 1e-4 * Math.abs(best.get(i)),
                    "not the best rows",
                    page,
                    best);
        }
    }

    private boolean matches(@Nullable String body) {
        List<String> held = Splitter.on(' ').splitToList(Strings.nullToEmpty(body));
        List<String> words = Splitter.on(' ').splitToList(query);
        return switch (form) {
            case OR -> words.stream().anyMatch(held::contains);
            case AND -> held.containsAll(words);
            case PHRASE -> Collections.indexOfSubList(held, words) >= 0;
            // The typo is always in the last letter, and no other word is near.
            case ONE_TYPO ->
                held.stream().anyMatch(word -> word.matches(query.substring(0, query.length() - 1) + ".?"));
            case PREFIX -> held.stream().anyMatch(word -> word.startsWith(query));
            case BUT_NOT -> held.contains(words.get(0)) && !held.contains(words.get(1));
            case PART -> held.stream().anyMatch(word -> word.contains(query));
        };
    }
}
