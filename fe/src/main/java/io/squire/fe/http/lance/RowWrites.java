package io.squire.fe.http.lance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Longs;
import io.squire.common.WriteLimits;
import io.squire.common.config.ValueType;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.http.Exchange;
import io.squire.fe.result.Written;
import io.squire.fe.sql.DataFusionText;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Selection;
import io.squire.fe.sql.Write;
import io.squire.thrift.TCreateMode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** The routes that add, change and delete rows. */
final class RowWrites {
    private static final ImmutableMap<String, LanceApi.Route> ARROW = ImmutableMap.of(
            "table/*/create", RowWrites::create,
            "table/*/insert", RowWrites::insert,
            "table/*/merge_insert", RowWrites::merge);
    private static final ImmutableMap<String, LanceApi.Route> ALL = ImmutableMap.<String, LanceApi.Route>builder()
            .putAll(ARROW)
            .put("table/*/update", RowWrites::update)
            .put("table/*/delete", RowWrites::delete)
            .buildOrThrow();

    private RowWrites() {}

    static ImmutableMap<String, LanceApi.Route> routes() {
        return ALL;
    }

    /** Whether the route's body is an Arrow stream, and not JSON. */
    static boolean takesArrow(String route) {
        return ARROW.containsKey(route);
    }

    static ObjectNode version(Written outcome) {
        return ApiRequest.object().put("version", outcome.version());
    }

    /** As in the namespace specification, its case and underscores do not count. */
    static String mode(Optional<String> given, String... known) {
        String mode = Ascii.toLowerCase(given.orElse(known[0])).replace("_", "");
        return Stream.of(known)
                .filter(name -> name.replace("_", "").equals(mode))
                .findFirst()
                .orElseThrow(() -> Fields.wrong("mode", String.join(" or ", known)));
    }

    private static void create(ApiRequest call) throws IOException {
        TCreateMode mode = switch (mode(call.exchange().parameter("mode"), "create", "exist_ok", "overwrite")) {
            case "create" -> TCreateMode.CREATE;
            case "exist_ok" -> TCreateMode.IF_NOT_EXISTS;
            default -> TCreateMode.OVERWRITE;
        };
        call.answer(version(call.write(
                call.table(),
                Optional.empty(),
                new Write.CreateTable(mode, List.of(), List.of(), Optional.of(rows(call))))));
    }

    private static void insert(ApiRequest call) throws IOException {
        if (call.exchange().parameter("upload_id").isPresent()) {
            throw Refusal.unsupported("Squire takes an insert in one request; leave upload_id out");
        }
        boolean overwrite =
                mode(call.exchange().parameter("mode"), "append", "overwrite").equals("overwrite");
        call.answer(version(call.write(new Write.Insert(
                List.of(), rows(call), overwrite ? Write.Insert.Mode.OVERWRITE : Write.Insert.Mode.APPEND))));
    }

    private static void merge(ApiRequest call) throws IOException {
        Exchange exchange = call.exchange();
        Write.Merge merge = new Write.Merge(
                exchange.parameters("on"),
                clause(call, "when_matched_update_all"),
                clause(call, "when_not_matched_insert_all").isPresent(),
                clause(call, "when_not_matched_by_source_delete"),
                rows(call));
        if (merge.key().isEmpty()
                || !(merge.update().isPresent()
                        || merge.insert()
                        || merge.delete().isPresent())) {
            throw SqlException.generic(
                    "A merge needs a column to match by, and at least one clause that changes rows; give both");
        }
        if (exchange.parameter("use_lsm").equals(Optional.of("true"))) {
            throw Refusal.unsupported("Squire writes no write-ahead log (MemWAL); leave use_lsm out");
        }
        Long timeoutMs = Longs.tryParse(exchange.header("x-request-timeout-ms"));
        if (timeoutMs != null && timeoutMs <= 0) {
            throw new SqlException(
                    ErrorCode.QUERY_TIMEOUT,
                    "Nothing was written: the merge insert timed out before it began; allow it more time");
        }
        if (timeoutMs != null) {
            call.set("query_timeout", Math.min(Integer.MAX_VALUE, 1 + (timeoutMs - 1) / 1000));
        }
        Written outcome = call.write(merge);
        call.answer(version(outcome)
                .put("num_inserted_rows", outcome.inserted())
                .put("num_updated_rows", outcome.updated())
                .put("num_deleted_rows", outcome.deleted())
                .put("num_attempts", 1));
    }

    /** Its condition, if it is wanted. */
    private static Optional<Expression> clause(ApiRequest call, String name) {
        boolean wanted = ValueType.bool()
                .parse(call.exchange().parameter(name).orElse("false"))
                .orElseThrow(() -> Fields.wrong(name, "true or false"));
        return Optional.of(call.exchange()
                        .parameter(name + "_filt")
                        .map(DataFusionText::expression)
                        .orElse(new Expression.Bool(true)))
                .filter(any -> wanted);
    }

    private static void update(ApiRequest call) throws IOException {
        List<Query.Value> assignments = new ArrayList<>();
        for (JsonNode pair : call.body().list("updates")) {
            if (pair.size() != 2 || !pair.path(0).isTextual() || !pair.path(1).isTextual()) {
                throw Fields.wrong("updates", "pairs of a column and an expression");
            }
            assignments.add(new Query.Value(
                    DataFusionText.expression(pair.get(1).asText()),
                    DataFusionText.column(pair.get(0).asText()).toString()));
        }
        if (assignments.isEmpty()) {
            throw Fields.wrong("updates", "at least one pair of a column and an expression");
        }
        Written outcome =
                call.write(new Write.Update(assignments, where(call.body().text("predicate"))));
        call.answer(version(outcome).put("rows_updated", outcome.updated()).put("updated_rows", outcome.updated()));
    }

    private static void delete(ApiRequest call) throws IOException {
        Written outcome =
                call.write(new Write.Delete(where(Optional.of(call.body().required("predicate")))));
        call.answer(version(outcome).put("num_deleted_rows", outcome.deleted()));
    }

    private static Selection where(Optional<String> predicate) {
        return new Selection(predicate.map(DataFusionText::expression), List.of(), 0, OptionalLong.empty());
    }

    private static Write.Streamed rows(ApiRequest call) {
        if (Objects.requireNonNullElse(Longs.tryParse(call.exchange().header("Content-Length")), 0L)
                > WriteLimits.MAX_BYTES) {
            throw new SqlException(ErrorCode.PACKET_TOO_LARGE, WriteLimits.TOO_LARGE);
        }
        return new Write.Streamed(call.exchange().bodyStream());
    }
}
