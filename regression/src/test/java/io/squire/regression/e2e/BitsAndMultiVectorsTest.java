package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import io.squire.regression.cluster.Row;
import io.squire.regression.lancedb.LanceDbTable;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Squire builds these indexes for LanceDB's searches, and searches the columns exactly itself. */
class BitsAndMultiVectorsTest extends BesideLanceDbTest {
    private static final int DIMENSION = 8;
    private static final int PARTITIONS = 4;

    private final Random random = new Random(1);
    private boolean bits;

    @ParameterizedTest
    @CsvSource({
        "true, IVF_FLAT, false",
        "true, IVF_FLAT, true",
        "false, IVF_FLAT, false",
        "false, IVF_FLAT, true",
        "false, IVF_PQ, false",
        "false, IVF_PQ, true"
    })
    void lanceDbFindsTheNearestRowsThroughTheIndex(boolean ofBits, String type, boolean stableRowIds) throws Exception {
        LanceDbTable writer = table(ofBits, stableRowIds);
        writer.append(vectors(1, 400));
        writer.append(vectors(400, 600));
        if (!bits) {
            writer.append(List.of(
                    Map.of("id", 1000, "v", List.of()),
                    Map.of("id", 1001, "v", List.of(Collections.nCopies(DIMENSION, 0)))));
        }
        writer.delete("id % 50 = 7");
        // With a code for each number, the candidates hold the nearest rows whatever the training.
        String codes = type.equals("IVF_PQ") ? ", 'num_sub_vectors'='" + DIMENSION + "'" : "";
        create("(v) USING " + type + " PROPERTIES ('num_partitions'='" + PARTITIONS + "'" + codes + ")");
        assertNearest(writer);
        assertUsed(writer);

        writer.append(vectors(600, 650));
        writer.upsert(vectors(100, 150));
        sql.run(build());
        assertNearest(writer);

        writer.delete("id % 5 = 1");
        sql.run("OPTIMIZE " + table);
        assertThat(warnings()).isEmpty();
        assertNearest(writer);
        assertUsed(writer);

        writer.append(vectors(650, 700));
        writer.optimize();
        assertNearest(writer);
    }

    @ParameterizedTest
    @CsvSource({"true, ivfFlat, hamming", "false, ivfPq, cosine"})
    void anIndexOfLanceDbsIsBuiltAgain(boolean ofBits, String type, String metric) throws Exception {
        LanceDbTable writer = table(ofBits, false);
        writer.append(vectors(1, 400));
        writer.createIndex(
                "i",
                "v",
                type,
                Map.of("distanceType", metric, "numPartitions", PARTITIONS, "numSubVectors", DIMENSION));
        writer.append(vectors(400, 450));

        sql.run(build());

        assertNearest(writer);
    }

    @Test
    void anIndexWithTooFewRowsToBuildAgainDoesNotFailAnOptimize() throws Exception {
        LanceDbTable writer = table(false, false);
        writer.append(vectors(1, 200));
        writer.createIndex("i", "v", "ivfPq", Map.of("distanceType", "cosine", "numPartitions", 1));
        writer.append(vectors(200, 210));

        sql.run("OPTIMIZE " + table);

        assertThat(warnings()).singleElement().asString().contains("'i'");
        assertThat(writer.query(ask(value(), 1, 5))).hasSize(5);
    }

    @Test
    void whatLanceCannotBuildOnBitsIsRefused() throws Exception {
        table(true, false).append(vectors(1, 4));

        assertThat(refusal("USING IVF_PQ")).contains("Choose IVF_FLAT");
        assertThat(refusal("USING IVF_FLAT PROPERTIES ('metric'='l2')")).contains("only for the metric hamming");
        assertThat(refusal("USING IVF_FLAT PROPERTIES ('target_recall'='0.9')")).contains("leave out target_recall");
        assertThat(refusal("USING IVF_FLAT PROPERTIES ('trainer'='squire')")).contains("no outside training");
        assertThat(refusal("USING IVF_FLAT PROPERTIES ('num_partitions'='4')")).contains("only 3 are usable");
    }

    @Test
    void whatLanceCannotBuildOnMultiVectorsIsRefused() throws Exception {
        table(false, false).append(vectors(1, 4));

        assertThat(refusal("USING IVF_SQ")).contains("Choose IVF_FLAT");
        assertThat(refusal("USING IVF_FLAT PROPERTIES ('metric'='dot')")).contains("only for the metric cosine");
        assertThat(refusal("USING IVF_FLAT PROPERTIES ('num_partitions'='4')")).contains("only 3 are usable");
    }

    private String refusal(String definition) throws SQLException {
        return sql.attempt("CREATE INDEX i ON " + table + " (v) " + definition).message();
    }

    /** Its one row is NULL. */
    private LanceDbTable table(boolean ofBits, boolean stableRowIds) {
        bits = ofBits;
        LanceDbTable writer = lanceDb.create(
                dataset,
                bits ? "id int64" : "id int64, v list(vector(" + DIMENSION + "))",
                stableRowIds,
                List.of(Map.of("id", 0)));
        if (bits) {
            writer.addColumn("v", "arrow_cast(NULL, 'FixedSizeList(" + DIMENSION + ", UInt8)')");
        }
        return writer;
    }

    private List<Map<String, ?>> vectors(int from, int to) {
        return rows(from, to, id -> id % 97 == 0 ? Map.of("id", id) : Map.of("id", id, "v", value()));
    }

    private List<?> value() {
        return bits
                ? random.ints(DIMENSION, 0, 256).boxed().toList()
                : Stream.generate(() -> random.doubles(DIMENSION, -1, 1).boxed().toList())
                        .limit(1 + random.nextInt(3))
                        .toList();
    }

    private void assertNearest(LanceDbTable reader) throws SQLException {
        assertThat(health().get("STATUS")).as("%s", health()).isEqualTo("fresh");
        for (int round = 0; round < 5; round++) {
            List<?> query = value();
            List<Row> exact = sql.rows(search("vector_search", "v", "top_k=5; query_vector=" + query));
            List<JsonNode> found = reader.query(ask(query, PARTITIONS, 5));
            assertThat(found).hasSize(5).hasSameSizeAs(exact);
            for (int i = 0; i < found.size(); i++) {
                assertThat(found.get(i).path("_distance").asDouble())
                        .as("%s against %s", found, exact)
                        .isCloseTo(Double.parseDouble(exact.get(i).get("_distance")), within(1e-4));
            }
        }
    }

    /** A scan would give every row, and not those of one partition. */
    private void assertUsed(LanceDbTable reader) {
        List<?> one = bits ? value() : value().subList(0, 1);
        assertThat(reader.query(ask(one, 1, 1000)).size()).isLessThan((int) reader.count("v IS NOT NULL"));
    }

    private Map<String, ?> ask(List<?> query, int probes, int limit) {
        return ImmutableMap.of(
                "column",
                "v",
                "vector",
                query,
                "metric",
                bits ? "hamming" : "cosine",
                "probes",
                probes,
                "refineFactor",
                40,
                "limit",
                limit);
    }
}
