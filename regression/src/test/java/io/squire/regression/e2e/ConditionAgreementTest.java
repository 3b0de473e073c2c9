package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Sql;
import io.squire.regression.data.Datasets;
import io.squire.regression.e2e.EdgeValues.Family;
import io.squire.regression.e2e.EdgeValues.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lance.Dataset;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;

/**
 * A random condition must give the engine's rows or error in WHERE and in the filter of a search, with no index, with
 * each type, and on resident columns. Nothing is pushed into a subquery, so one forces the engine.
 */
class ConditionAgreementTest extends SharedClusterTest {
    private static final int TESTS_A_ROUND = 4;
    private static final int COMBINATIONS_A_ROUND = 2;
    private static final String PLAIN = "none";
    private static final List<String> ZONES = List.of("UTC", "+05:30", "Europe/Paris", "America/St_Johns");

    private final long seed = Long.getLong("squire.conditions.seed", 1);
    private final RandomConditions random = new RandomConditions(new Random(seed));
    /** By the type of their indexes. */
    private final Map<String, String> tables = new LinkedHashMap<>();

    private final Map<String, Integer> counts = new TreeMap<>();
    private final List<String> disagreements = new ArrayList<>();
    private String zone = "";
    private Sql resident;

    private record Outcome(boolean failed, String text) {
        String withoutValues() {
            return failed ? text.replaceAll("(?s)'.*'|-?\\b\\d{5,}", "") : text;
        }
    }

    @Test
    void everyPathGivesWhatTheEngineDoes(@TempDir Path root) throws Exception {
        createTables();
        int conditions = Integer.getInteger("squire.conditions", 80);
        try (Cluster eager = Cluster.inProcess(root, 1);
                Sql connection = eager.connect()) {
            resident = connection;
            EdgeValues.write(eager.dataset(table), seed);
            while (count("conditions") < conditions) {
                zone = random.pick(ZONES);
                sql.run("SET time_zone = '" + zone + "'");
                resident.run("SET time_zone = '" + zone + "'");
                round(random.kind());
            }
        }
        System.out.println("Seed " + seed + ": " + counts);
        assertThat(disagreements).isEmpty();
        // Or the engine would only have been compared with itself.
        assertThat(count("applied by Lance")).isGreaterThan(conditions / 2);
        assertThat(count("applied to resident columns")).isGreaterThan(conditions / 10);
        assertThat(count("applied in a search")).isGreaterThan(conditions / 2);
    }

    /** Most tests are on one column, since Lance merges those. Which error comes first is open, so none is combined. */
    private void round(Kind kind) {
        List<String> sound = new ArrayList<>();
        for (int i = 0; i < TESTS_A_ROUND; i++) {
            RandomConditions.Test test = random.test(i == 0 ? random.kind() : kind);
            List<String> failing = test.operands().stream()
                    .filter(operand -> run("SELECT count(DISTINCT " + operand + ") id FROM " + table)
                            .failed())
                    .toList();
            if (!failing.isEmpty()) {
                failing.forEach(this::checkOverflow);
            } else if (!check(test.text()).failed()) {
                sound.add(test.text());
            }
        }
        for (int i = 0; i < COMBINATIONS_A_ROUND && !sound.isEmpty(); i++) {
            check(random.combination(sound, 2));
        }
        String order = " ORDER BY " + random.order() + " LIMIT 3, 100";
        compare("SELECT id FROM " + table + order, run("SELECT id FROM " + inEngine() + order));
    }

    /** A comparison with a constant may be decided without computing the value, so this one is with a column. */
    private void checkOverflow(String operand) {
        tally("overflows");
        String condition = operand + " > id";
        Outcome expected = run(where(inEngine(), condition));
        compare(where(table, condition), expected);
        Outcome found = run(search(table, condition));
        if (!expected.failed() || !found.text().contains("Overflow")) {
            disagree(search(table, condition), expected, found);
        }
    }

    private Outcome check(String condition) {
        tally("conditions");
        Outcome expected = run(where(inEngine(), condition));
        if (expected.failed()) {
            tally("errors");
        }
        tables.values().forEach(name -> compare(where(name, condition), expected));
        if (plan(table, condition).filter(plan -> !plan.contains("Engine")).isPresent()) {
            tally("applied by Lance");
        }
        checkResident(condition, expected);
        String type = random.pick(List.copyOf(tables.keySet()));
        if (plan(tables.get(type), condition)
                .filter(plan -> plan.contains("index="))
                .isPresent()) {
            tally("seen to use " + type);
        }
        String search = search(tables.get(type), condition);
        Outcome found = run(search);
        if (expected.failed() ? !found.failed() : !found.equals(expected)) {
            disagree(search, expected, found);
        } else if (!found.failed()) {
            tally("applied in a search");
        }
        return expected;
    }

    /** Without ORDER BY, since only such a query is answered from memory. */
    private void checkResident(String condition, Outcome expected) {
        String query = "SELECT id FROM " + table + " WHERE " + condition;
        if (run(resident, "EXPLAIN " + query).text().contains("resident columns")) {
            tally("applied to resident columns");
            Outcome found = run(resident, query);
            if (!found.equals(expected)) {
                disagree(query, expected, found);
            }
        }
    }

    private Optional<String> plan(String name, String condition) {
        return Optional.of(run("EXPLAIN " + where(name, condition)))
                .filter(plan -> !plan.failed())
                .map(Outcome::text);
    }

    private void compare(String query, Outcome expected) {
        Outcome found = run(query);
        // An error may quote whichever row a thread met first.
        if (found.failed() != expected.failed() || !found.withoutValues().equals(expected.withoutValues())) {
            disagree(query, expected, found);
        }
    }

    private void disagree(String query, Outcome expected, Outcome found) {
        disagreements.add(
                "%n%s, in %s%n  engine: %s%n  got:    %s".formatted(query, zone, expected.text(), found.text()));
    }

    private Outcome run(String query) {
        return run(sql, query);
    }

    private static Outcome run(Sql sql, String query) {
        try {
            return new Outcome(
                    false, String.join(" ", sql.column(query.startsWith("EXPLAIN") ? "Explain String" : "id", query)));
        } catch (SQLException e) {
            return new Outcome(true, e.getErrorCode() + " " + e.getMessage());
        }
    }

    private String inEngine() {
        return "(SELECT * FROM " + table + ") t";
    }

    private static String where(String source, String condition) {
        return "SELECT id FROM " + source + " WHERE " + condition + " ORDER BY id";
    }

    private static String search(String name, String condition) {
        return ("SELECT id FROM vector_search('table'='lance.default.%s', 'column'='v', 'query_vector'='[0, 0]',"
                        + " 'top_k'='%d', 'filter'='%s') ORDER BY id")
                .formatted(
                        name, EdgeValues.ROWS, condition.replace("\\", "\\\\").replace("'", "''"));
    }

    private void createTables() throws IOException {
        EdgeValues.write(dataset, seed);
        tables.put(PLAIN, table);
        for (IndexType type : List.of(
                IndexType.BTREE,
                IndexType.BITMAP,
                IndexType.ZONEMAP,
                IndexType.BLOOM_FILTER,
                IndexType.NGRAM,
                IndexType.LABEL_LIST)) {
            String name = table + "_" + type;
            tables.put(type.name(), name);
            Path copy = cluster.dataset(name);
            try (Stream<Path> files = Files.walk(dataset)) {
                for (Path file : files.toList()) {
                    Files.copy(file, copy.resolve(dataset.relativize(file)));
                }
            }
            try (Dataset latest = Datasets.open(copy)) {
                EdgeValues.KINDS.stream().filter(kind -> takes(type, kind)).forEach(kind -> index(latest, type, kind));
            }
        }
    }

    /** What Lance can build, which is more than Squire does. */
    private static boolean takes(IndexType type, Kind kind) {
        if (kind.isList() || type == IndexType.LABEL_LIST) {
            return kind.isList() && type == IndexType.LABEL_LIST;
        }
        boolean coded = kind.name().endsWith("_coded");
        return switch (type) {
            case NGRAM -> kind.family() == Family.TEXT && !coded;
            case ZONEMAP -> !coded;
            case BLOOM_FILTER ->
                !coded && !kind.conversion().matches(".*(Float16|Decimal|Duration|FixedSize|Boolean).*");
            default -> true;
        };
    }

    private static void index(Dataset dataset, IndexType type, Kind kind) {
        String settings = switch (type) {
            case BTREE -> "{\"zone_size\": %d}";
            case ZONEMAP -> "{\"rows_per_zone\": %d}";
            case BLOOM_FILTER -> "{\"number_of_items\": %d, \"probability\": 0.01}";
            default -> "{}";
        };
        ScalarIndexParams params = ScalarIndexParams.create(
                type.name().replace("_", "").toLowerCase(Locale.ROOT), settings.formatted(EdgeValues.RUN));
        dataset.createIndex(IndexOptions.builder(
                        List.of(kind.path()),
                        type,
                        IndexParams.builder().setScalarIndexParams(params).build())
                .withIndexName("by_" + kind.name())
                .build());
    }

    private void tally(String what) {
        counts.merge(what, 1, Integer::sum);
    }

    private int count(String what) {
        return counts.getOrDefault(what, 0);
    }
}
