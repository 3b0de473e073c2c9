package io.squire.fe.query;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.common.ValueText;
import io.squire.common.arrow.ArrowTypes;
import io.squire.common.arrow.ArrowValues;
import io.squire.common.arrow.Page;
import io.squire.fe.sql.SqlText;
import io.squire.thrift.BackendService;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.Float4Vector;
import org.apache.thrift.TBase;

/** Parses a search and decodes a page after a frontend's start, so that its first query does not pay for loading that code. */
public final class QueryWarmUp {
    private static final int ROUNDS = 300;
    private static final String VECTOR = "[" + "0.125, -1.5e-3, ".repeat(63) + "0.5, 1]";
    private static final String SEARCH = "SELECT id, _distance FROM vector_search('table'='t', 'query_vector'='"
            + VECTOR + "', 'filter'=(x < 9.5 AND y = 'z')) LIMIT 10";
    private static final TField DISTANCE = new TField(-1, "_distance", true, TTypeKind.FLOAT, "float", "float32");

    private QueryWarmUp() {}

    /** Returns the value of its page, as a client would get it. */
    @CanIgnoreReturnValue
    public static String run() {
        // Making a message loads its classes.
        for (TBase<?, ?> message : List.<TBase<?, ?>>of(
                new BackendService.lance_scan_open_args(),
                new BackendService.lance_scan_open_result(),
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
                SqlText.statement(SEARCH);
                try (Page page = Page.read(sent, allocator)) {
                    shown = ValueText.of(new ArrowValues(ZoneOffset.UTC).of(DISTANCE, page.column(0), 0));
                }
            }
            return shown;
        }
    }
}
