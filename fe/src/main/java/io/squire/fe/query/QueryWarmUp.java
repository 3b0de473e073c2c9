package io.squire.fe.query;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.common.ValueText;
import io.squire.common.arrow.ArrowTypes;
import io.squire.common.arrow.ArrowValues;
import io.squire.common.arrow.Page;
import io.squire.common.plan.QueryBatch;
import io.squire.fe.expr.Environment;
import io.squire.fe.expr.LanceFilter;
import io.squire.fe.expr.TableScope;
import io.squire.fe.result.Value;
import io.squire.fe.sql.Query;
import io.squire.fe.sql.SqlText;
import io.squire.fe.sql.Statement;
import io.squire.thrift.BackendService;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.Float4Vector;
import org.apache.thrift.TBase;

/** Parses and plans a search and decodes a page after a frontend's start, so that its first query does not pay for loading that code. */
public final class QueryWarmUp {
    private static final int ROUNDS = 300;
    private static final String VECTOR = "[" + "0.125, -1.5e-3, ".repeat(63) + "0.5, 1]";
    private static final String SEARCH = "SELECT id, _distance FROM vector_search('table'='t', 'query_vector'='"
            + VECTOR + "', 'filter'=(id < 9 AND id > 1)) LIMIT 10";
    private static final TField DISTANCE = QueryBatch.addedColumn(-1, "_distance");
    private static final TableScope TABLE = new TableScope(
            List.of(
                    new TField(0, "id", true, TTypeKind.BIGINT, "bigint", "int<64>").setLogical_type("int64"),
                    new TField(1, "v", true, TTypeKind.ARRAY, "array<float>", "fixed_size_list")
                            .setDimension(128)
                            .setChildren(List.of(DISTANCE)),
                    DISTANCE),
            List.of("t"));

    private QueryWarmUp() {}

    private record NoSession(ZoneId zone) implements Environment {
        @Override
        public Value variable(String name, boolean global) {
            throw new UnsupportedOperationException(name);
        }

        @Override
        public Optional<Value> function(String name) {
            return Optional.empty();
        }
    }

    /** Returns the value of its page, as a client would get it. */
    @CanIgnoreReturnValue
    public static String run() {
        // Making a message loads its classes.
        for (TBase<?, ?> message : List.<TBase<?, ?>>of(
                new BackendService.lance_scan_open_args(),
                new BackendService.lance_scan_open_result(),
                new BackendService.lance_list_args(),
                new BackendService.lance_list_result(),
                new BackendService.lance_describe_args(),
                new BackendService.lance_describe_result())) {
            message.clear();
        }
        try (BufferAllocator allocator = new RootAllocator();
                Page empty = Page.allocate(List.of(ArrowTypes.field("", DISTANCE)), 1, allocator)) {
            ((Float4Vector) empty.column(0)).set(0, 0.25f);
            empty.setRows(1);
            byte[] sent = empty.toBytes();
            String shown = "";
            for (int round = 0; round < ROUNDS; round++) {
                plan(((Statement.Select) SqlText.statement(SEARCH)).query());
                try (Page page = Page.read(sent, allocator)) {
                    shown = ValueText.of(new ArrowValues(ZoneOffset.UTC).of(DISTANCE, page.column(0), 0));
                }
            }
            return shown;
        }
    }

    private static void plan(Query query) {
        Environment session = new NoSession(ZoneOffset.UTC);
        SearchFunction search = new VectorSearchFunction();
        Arguments arguments = new Arguments(
                search.name(),
                ((Query.TableFunction) query.source().orElseThrow()).arguments(),
                search.keys(),
                session);
        search.plan(
                arguments,
                TABLE,
                SearchOptions.of(
                        arguments,
                        arguments.condition("filter").flatMap(filter -> LanceFilter.exact(filter, TABLE, session))),
                ScanPlan.of(query, TABLE, session).orElseThrow().request());
    }
}
