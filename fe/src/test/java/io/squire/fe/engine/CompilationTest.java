package io.squire.fe.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.squire.common.plan.Filter;
import io.squire.fe.error.SqlException;
import io.squire.fe.expr.FixedEnvironment;
import io.squire.fe.expr.Highlight;
import io.squire.fe.expr.LanceFilter;
import io.squire.fe.expr.TableScope;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.SqlText;
import io.squire.fe.sql.Statement;
import io.squire.fe.time.Budget;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TEngineRequest;
import io.squire.thrift.TField;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TTextSearch;
import io.squire.thrift.TTypeKind;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The compiler by itself, on a table that no backend has. */
class CompilationTest {
    private static final List<TField> FIELDS = List.of(
            new TField(0, "id", false, TTypeKind.BIGINT, "bigint", "int<64>"),
            new TField(1, "price", true, TTypeKind.DOUBLE, "double", "float64"),
            new TField(2, "na'me", true, TTypeKind.TEXT, "text", "utf8"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT id + 1 FROM t                                   | bigint
            SELECT id * price FROM t                               | double
            SELECT id > price FROM t                               | boolean
            SELECT count(*), max(price) FROM t                     | bigint double
            SELECT CASE WHEN id = 1 THEN id ELSE price END FROM t  | double
            SELECT concat(id, 'x') FROM t                          | text
            SELECT [id, 2] FROM t                                  | array<bigint>
            SELECT id FROM t UNION SELECT price FROM t             | double
            SELECT row_number() OVER (ORDER BY price) FROM t       | bigint
            """)
    void aResultHasTheTypesOfItsExpressions(String query, String types) {
        assertThat(Lists.transform(compile(query).getColumns(), TField::getSql_type))
                .containsExactly(types.split(" ", -1));
    }

    @Test
    void aScanReadsOnlyWhatTheEngineNeeds() {
        TScanRequest scan = Iterables.getOnlyElement(
                compile("SELECT max(price) FROM t WHERE id = 7").getScans());

        assertThat(scan.getFilter()).isEqualTo("`id` = 7");
        assertThat(scan.getColumns()).containsExactly(new TColumnRef(List.of("price")));
    }

    @Test
    void whatLanceCannotTestStaysInTheEngine() {
        TEngineRequest request = compile("SELECT count(*) FROM t WHERE id = 7 AND reverse(`na'me`) = 'x'");

        assertThat(request.getScans().get(0).getFilter()).isEqualTo("`id` = 7");
        assertThat(request.getSql()).contains("reverse");
    }

    @Test
    void aConditionOnTheOuterSideOfAJoinIsNotPushedBelowIt() {
        TEngineRequest request = compile("SELECT a.id FROM t a LEFT JOIN t b ON a.id = b.id WHERE b.price IS NULL");

        assertThat(request.getScans()).hasSize(2).noneMatch(TScanRequest::isSetFilter);
    }

    @Test
    void noNameThatAUserChoseReachesTheEngine() {
        TEngineRequest request = compile("SELECT `na'me` AS label, count(*) FROM t AS alias GROUP BY `na'me`");

        assertThat(request.getSql()).doesNotContain("na'me", "label", "alias");
        assertThat(request.getColumns().get(0).getName()).isEqualTo("label");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT prise FROM t                      | price
            SELECT id FROM t a JOIN t b ON true      | ambiguous
            SELECT price, count(*) FROM t GROUP BY id | GROUP BY
            SELECT read_csv('x') FROM t              | read_csv
            """)
    void aMistakeIsNamed(String query, String words) {
        assertThatThrownBy(() -> compile(query))
                .isInstanceOf(SqlException.class)
                .hasMessageContaining(words);
    }

    private static TEngineRequest compile(String sql) {
        Input.Lookup lookup = new Input.Lookup() {
            @Override
            public Query asSearch(Query query) {
                return query;
            }

            @Override
            public Input find(Query.Source source, Optional<Expression> where) {
                return new FakeTable(List.of(source.alias().orElse("t")), FIELDS);
            }
        };
        Query query = ((Statement.Select) SqlText.statement(sql)).query();
        return Compilation.compile(
                query, lookup, new FixedEnvironment(), Budget.start(Clock.systemUTC(), Duration.ofHours(1)));
    }

    private record FakeTable(List<String> qualifier, List<TField> fields) implements Input.Scanned {
        @Override
        public Optional<Filter> filter(Expression condition) {
            return LanceFilter.exact(condition, new TableScope(fields, qualifier), new FixedEnvironment());
        }

        @Override
        public void filteredLater(String column) {}

        @Override
        public TScanRequest request(List<TColumnRef> columns) {
            return new TScanRequest().setColumns(columns);
        }

        @Override
        public boolean isSearch() {
            return false;
        }

        @Override
        public TTextSearch search(Expression.Match match) {
            throw new UnsupportedOperationException();
        }

        @Override
        public TColumnRef column(Highlight highlight) {
            throw new UnsupportedOperationException();
        }

        @Override
        public TScanRequest wholeTable(List<TColumnRef> columns) {
            return request(columns);
        }

        @Override
        public String title() {
            return "t";
        }
    }
}
