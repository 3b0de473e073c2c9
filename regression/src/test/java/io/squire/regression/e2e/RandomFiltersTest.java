package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.data.Column;
import io.squire.regression.data.Table;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Random;
import java.util.function.LongToIntFunction;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Compares random filters with SQL's three-valued logic, worked out here. */
class RandomFiltersTest extends SharedClusterTest {
    private static final int ROWS = 49;
    private static final int FALSE = -1;
    private static final int UNKNOWN = 0;
    private static final int TRUE = 1;

    /** With these numbers for truth, AND is the minimum, OR the maximum and NOT the negation. */
    private record Filter(String text, LongToIntFunction truth) {}

    private final Random random = new Random(2);

    @Test
    void aFilterGivesTheRightRowsWithAndWithoutIndexes() throws Exception {
        Table.of(
                        Column.bigint("id", row -> row),
                        Column.bigint("a", row -> cell("a", row)).nullable(),
                        Column.bigint("b", row -> cell("b", row)).nullable())
                .inFragmentsOf(20)
                .create(dataset, ROWS);
        check(Integer.getInteger("squire.filters", 100));
        sql.run("CREATE INDEX a ON " + table + " (a) USING BTREE");
        sql.run("CREATE INDEX b ON " + table + " (b) USING BITMAP");
        check(Integer.getInteger("squire.filters", 400));
    }

    private void check(int filters) throws SQLException {
        for (int i = 0; i < filters; i++) {
            Filter filter = filter(3);
            assertThat(ids(filter.text))
                    .as(filter.text)
                    .isEqualTo(LongStream.range(0, ROWS)
                            .filter(row -> filter.truth.applyAsInt(row) == TRUE)
                            .mapToObj(String::valueOf)
                            .toList());
        }
    }

    /** Every pair of NULL and 1 to 6. */
    private static Long cell(String column, long row) {
        long value = column.equals("a") ? row % 7 : row / 7;
        return value == 0 ? null : value;
    }

    private Filter filter(int depth) {
        if (depth == 0 || random.nextInt(5) == 0) {
            return test(random.nextInt(3) == 0 ? "b" : "a");
        }
        Filter left = filter(depth - 1);
        Filter right = filter(depth - 1);
        return switch (random.nextInt(8)) {
            case 0, 1 -> new Filter("NOT (" + left.text + ")", row -> -left.truth.applyAsInt(row));
            case 2 -> new Filter("(" + left.text + ") IS NOT FALSE", row -> truth(left.truth.applyAsInt(row) != FALSE));
            case 3, 4 ->
                new Filter(
                        "(" + left.text + " OR " + right.text + ")",
                        row -> Math.max(left.truth.applyAsInt(row), right.truth.applyAsInt(row)));
            default ->
                new Filter(
                        "(" + left.text + " AND " + right.text + ")",
                        row -> Math.min(left.truth.applyAsInt(row), right.truth.applyAsInt(row)));
        };
    }

    private Filter test(String column) {
        double x = random.nextInt(15) / 2.0;
        double y = random.nextInt(8);
        return switch (random.nextInt(10)) {
            case 0 -> test(column, "= " + x, value -> value == x);
            case 1 -> test(column, "!= " + x, value -> value != x);
            case 2 -> test(column, "< " + x, value -> value < x);
            case 3 -> test(column, "<= " + x, value -> value <= x);
            case 4 -> test(column, "> " + x, value -> value > x);
            case 5 -> test(column, ">= " + x, value -> value >= x);
            case 6 -> test(column, "BETWEEN " + x + " AND " + y, value -> value >= x && value <= y);
            case 7 -> test(column, "IN (" + x + ", " + y + ")", value -> value == x || value == y);
            case 8 ->
                new Filter(
                        column + " IN (" + y + ", NULL)",
                        row -> Objects.equals(cell(column, row), (long) y) ? TRUE : UNKNOWN);
            default -> new Filter(column + " IS NULL", row -> truth(cell(column, row) == null));
        };
    }

    private static Filter test(String column, String text, Predicate<Long> holds) {
        return new Filter(
                column + " " + text, row -> cell(column, row) == null ? UNKNOWN : truth(holds.test(cell(column, row))));
    }

    private static int truth(boolean holds) {
        return holds ? TRUE : FALSE;
    }
}
