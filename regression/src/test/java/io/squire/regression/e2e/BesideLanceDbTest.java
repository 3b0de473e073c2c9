package io.squire.regression.e2e;

import com.google.common.base.Splitter;
import io.squire.regression.lancedb.LanceDbDriver;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;

/** For tests whose table LanceDB writes. */
@Tag("lancedb")
abstract class BesideLanceDbTest extends UpkeepTest {
    LanceDbDriver lanceDb;

    @RegisterExtension
    final BeforeEachCallback connect = context -> lanceDb =
            context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).getOrComputeIfAbsent(LanceDbDriver.class);

    static List<Map<String, ?>> rows(int from, int to, IntFunction<Map<String, ?>> row) {
        return IntStream.range(from, to).mapToObj(row).toList();
    }

    /** One row for each value, which may be null. */
    static List<Map<String, ?>> numbered(String column, Object... values) {
        return rows(
                0, values.length, id -> values[id] == null ? Map.of("id", id) : Map.of("id", id, column, values[id]));
    }

    /** Options are as in {@code top_k=2; filter=id = 3}. */
    String search(String function, String column, String options) {
        return Splitter.on(';')
                .trimResults()
                .omitEmptyStrings()
                .splitToStream(options)
                .map(option -> '"' + option.replaceFirst("=", "\"=\"") + '"')
                .collect(Collectors.joining(
                        ", ",
                        "SELECT * FROM %s('table'='lance.default.%s', 'column'='%s', "
                                .formatted(function, table, column),
                        ")"));
    }

    String plan(String query) throws SQLException {
        return sql.rows("EXPLAIN " + query).toString();
    }
}
