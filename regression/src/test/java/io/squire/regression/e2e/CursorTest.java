package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.regression.data.Column;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Table;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Connector/J with useCursorFetch. */
class CursorTest extends SharedClusterTest {
    private static final int ROWS = 5000;

    @Test
    void aQueryWithoutRowsGivesAnEmptyResult() throws Exception {
        Table.numbers().create(dataset, 10);
        try (Connection connection = connect();
                PreparedStatement query = from(connection)) {
            query.setInt(1, 10);
            assertThat(query.executeQuery().next()).isFalse();
            query.setInt(1, 9);
            assertThat(query.executeQuery().next()).isTrue();
        }
    }

    @Test
    void twoCursorsKeepTheirRowsWhileTheTableChanges() throws Exception {
        OutsideWriter outside = Table.numbers().create(dataset, ROWS);
        try (Connection connection = connect();
                PreparedStatement first = from(connection);
                PreparedStatement second = from(connection)) {
            first.setInt(1, 0);
            second.setInt(1, 1);
            ResultSet all = first.executeQuery();
            ResultSet rest = second.executeQuery();
            outside.delete("id > 10");

            for (int id = 0; id < ROWS; id++) {
                assertThat(all.next() ? all.getLong(1) : -1).isEqualTo(id);
                assertThat(rest.next() ? rest.getLong(1) : ROWS).isEqualTo(id + 1);
            }
            assertThat(all.next()).isFalse();
        }
    }

    /** The driver asks for no cursor then, yet reads the reply as if it had. */
    @Test
    void anEmptyResultEndsThoughItsColumnsWereUnknownWhenItWasPrepared() throws Exception {
        Table.numbers().with(Column.vector("v", 2)).create(dataset, 10);
        try (Connection connection = connect();
                PreparedStatement listing = connection.prepareStatement("SHOW INDEX FROM " + table);
                PreparedStatement search = connection.prepareStatement(
                        "SELECT id FROM vector_search('table'=?, 'column'='v', 'query_vector'='[0, 0]', 'filter'='id < 0')")) {
            search.setString(1, "lance.default." + table);
            for (PreparedStatement statement : List.of(listing, search)) {
                statement.setFetchSize(100);
                assertThat(statement.executeQuery().next()).isFalse();
            }
        }
    }

    private Connection connect() throws SQLException {
        return DriverManager.getConnection("jdbc:mysql://127.0.0.1:" + cluster.port()
                + "/lance.default?user=root&useCursorFetch=true&socketTimeout=30000");
    }

    private PreparedStatement from(Connection connection) throws SQLException {
        PreparedStatement query = connection.prepareStatement("SELECT id FROM " + table + " WHERE id >= ? ORDER BY id");
        query.setFetchSize(100);
        return query;
    }
}
