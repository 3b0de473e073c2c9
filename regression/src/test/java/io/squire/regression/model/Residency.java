package io.squire.regression.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** By its seed, a sequence's indexes are never resident, or always, or are evicted while a vector search runs. */
record Residency(long seed, Sql other, Crashes crashes) {

    void ask(String table, Question question, Trial.Check asking) throws WrongAnswer, SQLException {

        boolean evicted = seed % 3 == 2 && question instanceof VectorQuestion;
        if (seed % 3 != 0 && !(question instanceof FilterQuestion)) {
            List<String> warmUps = other.column("Key_name", "SHOW INDEX FROM " + table).stream()
                    .map(index -> "WARM UP INDEX " + index + " ON " + table)
                    .toList();
            try {
                crashes.sometimes(other, table, warmUps);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            for (String warmUp : warmUps) {
                other.run(warmUp);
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
