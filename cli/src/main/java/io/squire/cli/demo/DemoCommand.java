package io.squire.cli.demo;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.squire.cli.local.LocalCluster;
import io.squire.cli.shell.Client;
import io.squire.cli.shell.Format;
import io.squire.cli.shell.Login;
import io.squire.cli.shell.Screen;
import io.squire.cli.shell.Script;
import io.squire.cli.shell.Server;
import io.squire.common.Messages;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** {@code squire demo}. */
@Command(name = "demo", description = "Fills, indexes and searches a sample table on a temporary cluster.")
public final class DemoCommand implements Callable<Integer> {
    private static final int SHOWN_LINES = 6;
    private static final String SEARCH = """
            SELECT id, name, price, _distance FROM vector_search(
                "table"="lance.default.products", "column"="embedding", "query_vector"="%s",
                "top_k"="5", "refine_factor"="10", "filter"="price < 100")
            ORDER BY _distance;""".formatted(SampleProducts.OAK_CHAIR);

    private static final ImmutableList<String> TOUR = ImmutableList.of(
            SampleProducts.CREATE,
            SampleProducts.insert(),
            "SHOW TABLES;",
            "DESC products;",
            "CREATE INDEX by_price ON products (price) USING BTREE;",
            "CREATE INDEX by_category ON products (category) USING BITMAP;",
            """
            CREATE INDEX by_embedding ON products (embedding) USING ANN
                PROPERTIES ("index_type"="IVF_PQ", "num_partitions"="4", "num_sub_vectors"="2");""",
            """
            SELECT IndexName, IndexUuid, DatasetVersion
                FROM lance_index_entries("table"="lance.default.products");""",
            "SELECT count(*) FROM products WHERE category = 'lamp' AND price < 50;",
            "-- The five products under 100 that are most like an oak chair:\n" + SEARCH,
            "EXPLAIN " + SEARCH,
            "CREATE INDEX by_name ON products (name) USING INVERTED;",
            """
-- A hybrid search: like an oak chair, or named as a bamboo chair, with a typo:
SELECT id, name, _relevance_score, _distance, _score FROM hybrid_search(
    "table"="products", "query_vector"=%s,
    "query"="bambo chair", "max_fuzzy_distance"="1", "top_k"="6");""".formatted(SampleProducts.OAK_CHAIR));

    private static final String FAREWELL = """

            The cluster is stopped and the sample deleted. To go on with your own data:

              bin/squire local --warehouse /folder/of/lance/datasets
              bin/squire sql        # in a second terminal; or: mysql -h 127.0.0.1 -P 9030 -u root
            """;

    @Override
    public Integer call() throws IOException {
        Screen screen = Screen.standard(Format.TABLE);
        PrintWriter out = screen.out();
        out.println("Starting a cluster ...");
        out.flush();
        try (Scratch scratch = new Scratch()) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> abandon(scratch), "stop-demo"));
            try (Client client =
                    Client.connect(new Server(LocalCluster.HOST, scratch.start(), Login.ROOT, ""), screen)) {
                for (String step : TOUR) {
                    List<String> lines = step.lines().toList();
                    out.println("\nsql> " + String.join("\n     ", Iterables.limit(lines, SHOWN_LINES))
                            + (lines.size() > SHOWN_LINES
                                    ? "\n       ... " + (lines.size() - SHOWN_LINES) + " more rows"
                                    : ""));
                    out.flush();
                    if (!client.run(Script.of(step), "")) {
                        throw new IOException("the demo stopped at this error; the logs are in " + scratch.keepLogs());
                    }
                }
            }
        }
        out.print(FAREWELL);
        out.flush();
        return 0;
    }

    private static void abandon(Scratch scratch) {
        try {
            scratch.close();
        } catch (IOException e) {
            System.err.println("squire: " + Messages.of(e));
        }
    }
}
