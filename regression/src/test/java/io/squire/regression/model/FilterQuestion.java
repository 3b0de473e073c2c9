package io.squire.regression.model;

import java.sql.SQLException;
import java.util.List;

/** A scan. Only a page has a limit and an offset. */
record FilterQuestion(Condition where, Form form, int limit, int offset) implements Question {
    enum Form {
        ROWS,
        COUNT,
        PAGE,
        SORTED_PAGE
    }

    @Override
    public String family() {
        return limit == 0 ? "filter" : "filter with a limit";
    }

    @Override
    public void check(Reader reader, State state, Recall recall) throws WrongAnswer, SQLException {
        List<Item> matching = state.where(where::holds);
        if (form == Form.COUNT) {
            long count = reader.count(where);
            WrongAnswer.require(count == matching.size(), "wrong count", count, matching.size());
            return;
        }
        List<Long> ids = reader.rows(this);
        WrongAnswer.requireRows(
                ids, matching, limit == 0 ? matching.size() : WrongAnswer.pageSize(matching.size(), limit, offset));
        if (form == Form.SORTED_PAGE) {
            List<Long> page =
                    matching.stream().map(Item::id).skip(offset).limit(limit).toList();
            WrongAnswer.require(ids.equals(page), "wrong page", ids, page);
        }
    }
}
