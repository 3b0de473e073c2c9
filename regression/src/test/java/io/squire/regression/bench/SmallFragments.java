package io.squire.regression.bench;

import com.google.common.collect.Lists;
import io.squire.regression.bench.ReadKind.Read;
import io.squire.regression.data.Datasets;
import io.squire.regression.lancedb.Timed;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.lance.Dataset;
import org.lance.ipc.LanceScanner;

/** The same searches on a table in 1,000 fragments and on its rows in one. */
final class SmallFragments {
    private static final int FRAGMENTS = 1000;
    private static final int TURN = 20;
    private static final int WARM_UP_TURNS = 150;
    private static final int TURNS = 50;
    private static final List<String> DATABASES = List.of("one", "many");
    private static final List<ReadKind> KINDS =
            List.of(ReadKind.VECTOR, ReadKind.VECTOR_BY_PRICE, ReadKind.HYBRID, ReadKind.TEXT, ReadKind.KEY);

    private SmallFragments() {}

    static void run(WordNet table, Path scratch) throws Exception {
        try (Server squire = new Server(scratch, Optional.empty(), "")) {
            table.copyTo(squire.warehouse.resolve("one"), "t");
            scatter(table, squire.warehouse.resolve("many/t.lance"));
            for (String database : DATABASES) {
                squire.sql.run("USE lance." + database);
                WordNet.index(squire);
            }
            System.out.println("| Read | One fragment | 1,000 fragments | Times as long |\n|---|---|---|---|");
            Random random = new Random(1);
            for (ReadKind kind : KINDS) {
                Timed[] times = new Timed[DATABASES.size()];
                for (int turn = -WARM_UP_TURNS; turn < TURNS; turn++) {
                    List<Read> reads = Stream.generate(() -> kind.next(table, random))
                            .limit(TURN)
                            .toList();
                    for (int side = 0; side < times.length; side++) {
                        squire.sql.run("USE lance." + DATABASES.get(side));
                        Timed timed = squire.timeSql(Lists.transform(reads, Read::sql), false);
                        times[side] = turn <= 0 ? timed : times[side].plus(timed);
                    }
                }
                System.out.printf(
                        Locale.ROOT,
                        "| %s | %.2f ms | %.2f ms | %.2f |%n",
                        kind.label,
                        times[0].medianMillis(),
                        times[1].medianMillis(),
                        times[1].medianMillis() / times[0].medianMillis());
            }
        }
    }

    private static void scatter(WordNet table, Path copy) throws Exception {
        try (Dataset source = Datasets.open(table.dataset());
                LanceScanner scanner = source.newScan()) {
            // The write closes the reader.
            Dataset.write()
                    .allocator(source.allocator())
                    .reader(scanner.scanBatches())
                    .uri(copy.toString())
                    .maxRowsPerFile((int) (table.rows() / FRAGMENTS))
                    .execute()
                    .close();
        }
    }
}
