package io.squire.fe.http.lance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.fe.catalog.DatabaseNames;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.error.SqlException;
import io.squire.fe.http.Exchange;
import io.squire.fe.http.JsonRows;
import io.squire.fe.result.RowSink;
import io.squire.fe.result.Written;
import io.squire.fe.session.ClientSession;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Statement;
import io.squire.fe.sql.Write;
import io.squire.fe.state.Account;
import io.squire.fe.state.Catalog;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TVersionSelector;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One request of a known user. A namespace is a database of the catalog. */
record ApiRequest(
        Exchange exchange, Address address, Fields body, Account user, Catalog catalog, ClientSession session) {
    private static final int KEY_CHARS = 32;

    /** LanceDB ends most paths in a slash, and the namespace specification none. */
    boolean isOfLanceDb() {
        return exchange.path().endsWith("/");
    }

    /** Those of the database in the client's address, then those of the path. */
    List<String> levels() {
        return withinPrefix(pathLevels());
    }

    List<String> withinPrefix(List<String> levels) {
        List<String> prefix = Address.levels(exchange.header("x-lancedb-database-prefix"));
        return Stream.concat(
                        prefix.equals(List.of(catalog.rootDatabase())) ? Stream.empty() : prefix.stream(),
                        levels.stream())
                .toList();
    }

    private List<String> pathLevels() {
        String delimiter = exchange.parameter("delimiter")
                .filter(given -> !given.isEmpty())
                .orElse("$");
        return address.id().isEmpty() || address.id().equals(delimiter)
                ? List.of()
                : Splitter.on(delimiter).splitToList(address.id());
    }

    Name database(List<String> levels) {
        return Name.of(
                catalog.name(),
                DatabaseNames.name(
                                catalog,
                                Stream.concat(catalog.parent().stream(), levels.stream())
                                        .toList())
                        .orElseThrow());
    }

    Name table() {
        if (pathLevels().isEmpty()) {
            throw SqlException.generic("The path names no table");
        }
        List<String> levels = levels();
        return Name.of(
                catalog.name(), database(levels.subList(0, levels.size() - 1)).last(), levels.get(levels.size() - 1));
    }

    Optional<String> branch() {
        return body.text("branch").or(() -> exchange.parameter("branch"));
    }

    /** At the version that the request names. */
    TableSnapshot describe(UnaryOperator<TDescribeRequest> options) {
        TVersionSelector version = new TVersionSelector().setBranch(branch().orElse(null));
        body.count("version").ifPresent(version::setVersion);
        return session.describe(table(), request -> options.apply(request.setVersion(version)));
    }

    void run(Statement statement, RowSink rows) {
        session.execute(statement, address.label(), rows);
    }

    /** Of the table that the path names, on the branch that the request names. */
    Written write(Write write) {
        return write(table(), branch(), write);
    }

    /** LanceDB's client repeats a request in JSON even if it may have arrived, with the same id. */
    @CanIgnoreReturnValue
    Written write(Name target, Optional<String> branch, Write write) {
        Optional<String> key = Optional.of(exchange.header("x-request-id"))
                .filter(id -> !id.isEmpty() && !RowWrites.takesArrow(address.route()))
                .map(id -> Hashing.sha256()
                        .hashString(
                                JsonNodeFactory.instance
                                        .arrayNode()
                                        .add(user.id())
                                        .add(id)
                                        .add(address.route())
                                        .add(body.json())
                                        .toString(),
                                UTF_8)
                        .toString()
                        .substring(0, KEY_CHARS));
        List<Written> outcome = new ArrayList<>();
        run(new Statement.Modify(target, branch, write, key), RowSink.ofWrite(outcome::add));
        return outcome.get(0);
    }

    /** For a small result. */
    @CanIgnoreReturnValue
    ArrayNode rows(Statement statement) {
        ArrayNode rows = JsonNodeFactory.instance.arrayNode();
        run(statement, new JsonRows(rows));
        return rows;
    }

    List<String> firstColumn(Statement statement) {
        return rows(statement)
                .valueStream()
                .map(row -> row.elements().next().asText())
                .toList();
    }

    void set(String variable, long value) {
        run(
                new Statement.SetVariables(List.of(new Statement.Assignment(
                        variable, false, Optional.of(new Expression.Numeral(BigDecimal.valueOf(value)))))),
                RowSink.NONE);
    }

    static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    void answer(JsonNode json) throws IOException {
        exchange.send(HttpURLConnection.HTTP_OK, json);
    }
}
