package io.squire.regression.cluster;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** Reads the latest job of a table. Each look has a connection of its own, so it outlasts a restart. */
public record Jobs(Cluster cluster, String table) {
    /** With the columns of SHOW LANCE INDEX JOB. */
    public Optional<Row> latest() throws SQLException {
        try (Sql sql = cluster.connect()) {
            OptionalLong id = sql.rows("SHOW LANCE INDEX JOBS WHERE TableName = '" + table + "'").stream()
                    .mapToLong(job -> job.number("JobId"))
                    .max();
            return id.isEmpty() ? Optional.empty() : Optional.of(sql.row("SHOW LANCE INDEX JOB " + id.getAsLong()));
        }
    }

    public List<Row> all() throws SQLException {
        try (Sql sql = cluster.connect()) {
            List<Row> jobs = new ArrayList<>();
            for (String id : sql.column("JobId", "SHOW LANCE INDEX JOBS WHERE TableName = '" + table + "'")) {
                jobs.add(sql.row("SHOW LANCE INDEX JOB " + id));
            }
            return jobs;
        }
    }

    @CanIgnoreReturnValue
    public Row await(String column, String value) {
        return await(column + " " + value, job -> job.get(column).equals(value));
    }

    @CanIgnoreReturnValue
    public Row await(String what, Predicate<Row> condition) {
        return Waiting.forThe("job on " + table + " to have " + what)
                .ignoreExceptionsInstanceOf(SQLException.class)
                .until(this::latest, job -> job.filter(condition).isPresent())
                .orElseThrow();
    }
}
