package io.squire.regression.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Draws the questions for one state. Most concern an indexed column, and values that a write has touched. */
final class Questions {
    private final Values values;
    private final Conditions conditions;
    private final State state;
    private final Supplier<Item> suspect;
    private final List<Question> questions = new ArrayList<>();

    Questions(Values values, State state, Supplier<Item> suspect) {
        this.values = values;
        this.conditions = new Conditions(values);
        this.state = state;
        this.suspect = suspect;
    }

    /** Those with a scalar index, or else all that could have one. */
    static List<String> filterColumns(State state) {
        List<String> all = Stream.concat(Stream.of("id", "s", "tags"), state.numberColumns().stream())
                .toList();
        List<String> indexed = all.stream().filter(state.indexes()::containsKey).toList();
        return indexed.isEmpty() ? all : indexed;
    }

    /** The fresh rows have vectors that the last step wrote. */
    List<Question> after(List<Item> fresh) {
        String column = values.anyOf(filterColumns(state));
        questions.add(new FilterQuestion(conditions.any(column, suspect.get()), FilterQuestion.Form.ROWS, 0, 0));
        if (state.indexes().containsKey(column)) {
            filters(column);
        }
        if (state.indexes().containsKey("body")) {
            texts(state.indexes().get("body").type() == IndexType.INVERTED_WITH_POSITIONS);
        }
        Index index = state.indexes().get("v");
        if (index != null) {
            vectors(index, fresh);
            if (state.indexes().containsKey("body")) {
                Condition filter = filter();
                questions.add(new HybridQuestion(
                        new VectorQuestion(values.vector(), index, filter, 10, 0, OptionalLong.empty()),
                        new TextQuestion(TextQuestion.Form.OR, values.anyOf(Values.WORDS), filter, 10, 0)));
            }
        } else if (values.oneIn(4)) {
            questions.add(new VectorQuestion(values.vector(), null, filter(), 10, 0, OptionalLong.empty()));
        }
        return questions;
    }

    private void filters(String column) {
        for (int i = 0; i < 2; i++) {
            questions.add(new FilterQuestion(conditions.point(column, suspect.get()), FilterQuestion.Form.ROWS, 0, 0));
        }
        questions.add(new FilterQuestion(conditions.any(column, suspect.get()), FilterQuestion.Form.COUNT, 0, 0));
        questions.add(new FilterQuestion(
                values.oneIn(2)
                        ? conditions.wide(column, suspect.get()).and(conditions.unindexed())
                        : conditions.any(column, suspect.get()),
                values.oneIn(4) ? FilterQuestion.Form.SORTED_PAGE : FilterQuestion.Form.PAGE,
                values.anyOf(List.of(1, 5, 50)),
                values.anyOf(List.of(0, 0, 3, 20))));
    }

    private void texts(boolean positions) {
        String body = Objects.requireNonNullElse(suspect.get().text("body"), "item copper lot1");
        List<String> words =
                Stream.of(body.replace(Values.SAYING + " ", "").split(" ", -1)).toList();
        String word = values.anyOf(words);
        String other = values.oneIn(4) ? Values.ABSENT_WORD : values.anyOf(Values.WORDS);
        text(
                TextQuestion.Form.OR,
                values.anyOf(List.of(Values.COMMON_WORD, Values.COMMON_WORD, words.get(words.size() - 1))));
        TextQuestion.Form form = values.oneIn(3) ? TextQuestion.Form.OR : TextQuestion.Form.AND;
        text(form, word + " " + (values.oneIn(2) ? other : values.anyOf(words)));
        switch (values.below(4)) {
            case 0 -> text(TextQuestion.Form.ONE_TYPO, values.anyOf(List.of("coppex", "walnux", "gardex", "scarx")));
            case 1 -> text(TextQuestion.Form.PREFIX, values.oneIn(2) ? word.substring(0, word.length() - 1) : "lot1");
            case 2 -> text(TextQuestion.Form.BUT_NOT, word + " " + other);
            default -> text(TextQuestion.Form.PART, values.anyOf(List.of("水壶", "铜")));
        }
        if (positions) {
            int at = values.below(words.size() - 2);
            text(TextQuestion.Form.PHRASE, values.oneIn(3) ? Values.SAYING : words.get(at) + " " + words.get(at + 1));
        }
    }

    private void text(TextQuestion.Form form, String query) {
        int page = values.oneIn(3) ? values.anyOf(List.of(1, 10)) : 0;
        questions.add(new TextQuestion(form, query, filter(), page, page == 0 ? 0 : values.below(4)));
    }

    private void vectors(Index index, List<Item> fresh) {
        if (!fresh.isEmpty()) {
            Item row = values.anyOf(fresh);
            questions.add(new VectorQuestion(row.vector(), index, Condition.ALL, 10, 0, OptionalLong.of(row.id())));
        }
        float[] old = Objects.requireNonNullElseGet(suspect.get().vector(), values::vector);
        questions.add(new VectorQuestion(old, index, Condition.ALL, 10, 0, OptionalLong.empty()));
        questions.add(new VectorQuestion(
                values.vector(),
                index,
                values.oneIn(4) ? conditions.point("id", suspect.get()) : filter(),
                values.anyOf(List.of(3, 10, 30)),
                values.anyOf(List.of(0, 0, 4)),
                OptionalLong.empty()));
    }

    private Condition filter() {
        return values.oneIn(2) ? Condition.ALL : conditions.any(values.anyOf(filterColumns(state)), suspect.get());
    }
}
