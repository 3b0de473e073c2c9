package io.squire.be.plan;

import com.google.common.io.Closer;
import io.squire.be.arrow.Rows;
import io.squire.be.lance.Snapshot;
import io.squire.be.search.Excerpts;
import io.squire.common.plan.QueryBatch;
import io.squire.thrift.TTextClause;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Replaces some outputs of another path with excerpts. Its batches have one column for each output.
 *
 * @param excerpts by the position of an output
 */
record Highlighting(
        AccessPath source,
        List<Columns.Output> outputs,
        Map<Integer, UnaryOperator<String>> excerpts,
        BufferAllocator allocator)
        implements AccessPath {
    static Highlighting of(
            AccessPath source, List<Columns.Output> outputs, Map<Integer, TTextClause> asked, Snapshot snapshot)
            throws IOException {
        Map<Integer, UnaryOperator<String>> excerpts = new HashMap<>();
        for (Map.Entry<Integer, TTextClause> each : asked.entrySet()) {
            excerpts.put(
                    each.getKey(),
                    Excerpts.of(snapshot, outputs.get(each.getKey()).path(), each.getValue()));
        }
        return new Highlighting(source, outputs, excerpts, snapshot.allocator());
    }

    @Override
    public List<Columns.Output> outputs(List<Columns.Output> asked) {
        return Columns.Output.inOrder(IntStream.range(0, asked.size())
                .mapToObj(i -> excerpts.containsKey(i)
                        ? QueryBatch.textColumn()
                        : asked.get(i).path().leaf())
                .toList());
    }

    @Override
    public long count() throws IOException {
        return source.count();
    }

    @Override
    public Rows rows(Closer resources) throws IOException {
        return resources.register(new CopiedRows(source.cells(resources), outputs, excerpts, allocator));
    }

    @Override
    public long offsetLeft() {
        return source.offsetLeft();
    }

    @Override
    public long mostRows() {
        return source.mostRows();
    }

    @Override
    public List<String> describe() throws IOException {
        return Stream.concat(
                        source.describe().stream(),
                        excerpts.keySet().stream()
                                .map(i -> "Highlight: " + outputs.get(i).path().dotted()))
                .toList();
    }

    @Override
    public List<String> warnings() {
        return source.warnings();
    }
}
