package io.squire.fe.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import io.squire.common.ValueText;
import io.squire.fe.result.Column;
import io.squire.fe.result.RowSink;
import io.squire.thrift.TValue;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Passes on the rows that a page can list, and counts all of them, also by their {@code STATUS}. */
final class FirstRows implements RowSink {
    private static final int MAX_LISTED = 1000;

    private final RowSink listed;
    private final Multiset<String> statuses = LinkedHashMultiset.create();
    private int statusColumn = -1;
    private long total;

    FirstRows(RowSink listed) {
        this.listed = listed;
    }

    @Override
    public void columns(List<Column> columns) {
        statusColumn = Iterables.indexOf(columns, column -> column.name().equals("STATUS"));
        listed.columns(columns);
    }

    @Override
    public void row(List<TValue> values) {
        if (++total <= MAX_LISTED) {
            listed.row(values);
        }
        if (statusColumn >= 0 && !values.get(statusColumn).isSetNone()) {
            statuses.add(ValueText.of(values.get(statusColumn)));
        }
    }

    @Override
    public CompletableFuture<Void> flush() {
        return listed.flush();
    }

    void addCounts(ObjectNode answer) {
        ObjectNode counts = answer.put("total", total).putObject("statuses");
        statuses.forEachEntry(counts::put);
    }
}
