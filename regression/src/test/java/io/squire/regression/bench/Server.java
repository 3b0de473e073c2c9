package io.squire.regression.bench;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.regression.bench.ReadKind.Read;
import io.squire.regression.cluster.LocalProcess;
import io.squire.regression.cluster.Sql;
import io.squire.regression.lancedb.LanceDbDriver;
import io.squire.regression.lancedb.Timed;
import io.squire.regression.lancedb.Writers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** {@code squire local} with default settings, and its two kinds of client. Starting another in the same folder is a restart. */
final class Server implements AutoCloseable {
    final Path warehouse;
    final LocalProcess nodes;
    final Sql sql;
    private final Map<String, ?> remote;

    /**
     * @param release an unpacked package to run in place of this checkout
     * @param setting a line for be.conf
     */
    Server(Path folder, Optional<Path> release, String setting) throws IOException, SQLException {
        warehouse = Files.createDirectories(folder.resolve("warehouse"));
        Files.writeString(
                Files.createDirectories(folder.resolve("cluster/conf")).resolve("be.conf"), setting);
        nodes = LocalProcess.start(release, folder.resolve("cluster"), warehouse, 1, "");
        sql = nodes.connect();
        sql.run("USE lance.`default`");
        String key = sql.row("CREATE API KEY k" + nodes.process().pid() + " FOR root")
                .get("ApiKey");
        remote = Map.of("address", "db://lance", "options", Map.of("hostOverride", nodes.http(), "apiKey", key));
    }

    Writers writers() {
        return new Writers(remote);
    }

    /** Through LanceDB's remote client. */
    Timed timeRemote(LanceDbDriver driver, String table, List<? extends Map<String, ?>> requests) {
        return driver.open(warehouse.resolve(table + ".lance")).time(requests, 1, remote);
    }

    /**
     * Through Connector/J. The first column of each result is an id or a count.
     *
     * @param bulk streams each result, and gives its number of rows in place of the ids
     */
    Timed timeSql(List<String> queries, boolean bulk) throws SQLException {
        List<Timed.Found> answers = new ArrayList<>();
        for (String query : queries) {
            long start = System.nanoTime();
            List<Integer> ids = new ArrayList<>();
            try (Statement statement = sql.connection().createStatement()) {
                statement.setFetchSize(bulk ? Integer.MIN_VALUE : 0);
                for (ResultSet rows = statement.executeQuery(query); rows.next(); ) {
                    ids.add(rows.getInt(1));
                }
            }
            answers.add(new Timed.Found((System.nanoTime() - start) / 1e6, bulk ? List.of(ids.size()) : ids));
        }
        return Timed.of(answers);
    }

    /** The true neighbours of some vector searches. */
    List<List<Integer>> nearest(List<Read> reads) throws SQLException {
        return Lists.transform(
                timeSql(
                                Lists.transform(
                                        reads, read -> read.sql().replaceFirst("\\)$", ", 'use_index'='false')")),
                                false)
                        .answers(),
                Timed.Found::ids);
    }

    /** The milliseconds that one statement takes. */
    @CanIgnoreReturnValue
    double time(String statement) throws SQLException {
        long start = System.nanoTime();
        sql.run(statement);
        return (System.nanoTime() - start) / 1e6;
    }

    @Override
    public void close() throws SQLException {
        try (nodes) {
            sql.close();
        }
    }
}
