package io.squire.fe.http.lance;

import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Ints;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.Statement;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Queries, their plans, and counts. Thread-safe. */
final class Reads {
    /** Arrow is loaded by the first query. */
    private final Supplier<BufferAllocator> allocator = Suppliers.memoize(RootAllocator::new);

    ImmutableMap<String, LanceApi.Route> routes() {
        return ImmutableMap.of(
                "table/*/query",
                this::query,
                "table/*/count_rows",
                Reads::count,
                "table/*/explain_plan",
                Reads::explain,
                "table/*/analyze_plan",
                Reads::analyze);
    }

    private void query(ApiRequest call) throws IOException {
        limitTime(call);
        QueryRequest request = new QueryRequest(call, call.body());
        Query query = request.query();
        try (ArrowRows rows = new ArrowRows(allocator.get(), call.exchange())) {
            call.run(new Statement.Select(query), rows);
            request.requireWhole(rows.count());
            rows.finish();
        }
    }

    private static void count(ApiRequest call) throws IOException {

        QueryRequest request = new QueryRequest(call, call.body());
        call.answer(new LongNode(Long.parseLong(
                call.firstColumn(new Statement.Select(request.count())).get(0))));
    }

    private static void explain(ApiRequest call) throws IOException {
        Fields query = call.body().object("query").orElseThrow(() -> Fields.wrong("query", "an object"));
        call.answer(new TextNode(plan(call, new QueryRequest(call, query).query(), false)));
    }

    /** Runs the query, and gives its plan with what came of it. */
    private static void analyze(ApiRequest call) throws IOException {
        limitTime(call);
        call.answer(new TextNode(plan(call, new QueryRequest(call, call.body()).query(), true)));
    }

    private static String plan(ApiRequest call, Query query, boolean analyze) {
        return String.join("\n", call.firstColumn(new Statement.Explain(query, analyze)));
    }

    private static void limitTime(ApiRequest call) {
        Optional.ofNullable(Ints.tryParse(call.exchange().header("x-request-timeout-ms")))
                .filter(millis -> millis > 0)
                .ifPresent(millis -> call.set("query_timeout", 1 + millis / 1000));
    }
}
