package io.squire.regression.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Sql;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;

/** By its seed, a sequence's indexes are never resident, or always, or are evicted while a vector search runs. */
record Residency(long seed, Sql other) {

    void ask(String table, Question question, Trial.Check asking) throws WrongAnswer, SQLException {

        boolean evicted = seed % 3 == 2 && question instanceof VectorQuestion;
        if (seed % 3 != 0 && !(question instanceof FilterQuestion)) {
            for (String index : other.column("Key_name", "SHOW INDEX FROM " + table)) {
                other.run("WARM UP INDEX " + index + " ON " + table);
            }
        }
        CompletableFuture<Answer> eviction = CompletableFuture.supplyAsync(
                () -> evicted ? other.attempt("REFRESH TABLE " + table) : new Answer(Answer.OK, ""),
                task -> new Thread(task).start());
        try {
            asking.run();
        } finally {
            assertThat(eviction.join().code()).isEqualTo(Answer.OK);
        }
    }
}
