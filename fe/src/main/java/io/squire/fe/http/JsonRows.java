package io.squire.fe.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.squire.common.ValueText;
import io.squire.fe.result.Column;
import io.squire.fe.result.RowSink;
import io.squire.thrift.TValue;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Each row becomes an object of texts and nulls. */
public final class JsonRows implements RowSink {
    private final ArrayNode rows;
    private List<Column> header = List.of();

    public JsonRows(ArrayNode rows) {
        this.rows = rows;
    }

    @Override
    public void columns(List<Column> columns) {
        header = columns;
    }

    @Override
    public void row(List<TValue> values) {
        ObjectNode row = rows.addObject();
        for (int i = 0; i < values.size(); i++) {
            row.put(header.get(i).name(), values.get(i).isSetNone() ? null : ValueText.of(values.get(i)));
        }
    }

    @Override
    public CompletableFuture<Void> flush() {
        return CompletableFuture.completedFuture(null);
    }
}
