package io.squire.regression.model;

import java.sql.SQLException;

/** A query, and the model's judgement of its answer. */
sealed interface Question permits FilterQuestion, HybridQuestion, TextQuestion, VectorQuestion {
    String family();

    void check(Reader reader, State state, Recall recall) throws WrongAnswer, SQLException;
}
