package io.squire.regression.model;

import com.google.common.base.Splitter;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** A text search for every match, and then for one page of them unless {@code topK} is 0. */
record TextQuestion(Form form, String query, Condition filter, int topK, int offset) implements Question {
    private static final int EVERY_ROW = 5000;

    enum Form {
        OR,
        AND,
        PHRASE
    }

    @Override
    public String family() {
        return "text " + form.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public void check(Reader reader, State state, Recall recall) throws WrongAnswer, SQLException {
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

    private boolean matches(String body) {
        if (body == null) {
            return false;
        }
        List<String> parts =
                form == Form.PHRASE ? List.of(query) : Splitter.on(' ').splitToList(query);
        long found = parts.stream()
                .filter(part -> (" " + body + " ").contains(" " + part + " "))
                .count();
        return form == Form.OR ? found > 0 : found == parts.size();
    }
}
