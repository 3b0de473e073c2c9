package io.squire.be.resident;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Splitter;
import io.squire.be.arrow.MemberBatch;
import io.squire.be.lance.Batches;
import io.squire.be.lance.LanceScan;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.FragmentEntry;
import io.squire.be.text.Analyzer;
import io.squire.be.text.Documents;
import io.squire.be.text.LuceneSegment;
import io.squire.be.text.LuceneWriter;
import io.squire.be.text.TextSettings;
import io.squire.common.index.FieldPath;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * The terms of a group's texts, with its deleted rows, as Lucene segments in the order of the rows. Each is stored as
 * one Arrow batch, whose first buffer names the files in the others. Thread-safe until it is closed.
 */
public final class ResidentText implements Part {
    /** A Lucene segment is built in up to so much heap, or in this share of it. */
    private static final long BUILD_BYTES = 64 << 20;

    private static final int BUILD_SHARE = 16;

    /** Each word is stemmed once among so many. */
    private static final int TOKENS_AT_ONCE = 1 << 18;

    private static final String NAME_SEPARATOR = "\n";

    private final List<LuceneSegment> segments = new ArrayList<>();
    private final List<ArrowBuf> buffers = new ArrayList<>();

    private interface BatchSink {
        void accept(ArrowRecordBatch batch) throws IOException;
    }

    private ResidentText() {}

    static ResidentText read(
            Snapshot snapshot,
            List<FragmentEntry> fragments,
            FieldPath column,
            TextSettings settings,
            BufferAllocator allocator)
            throws IOException {
        ResidentText held = new ResidentText();
        try {
            build(snapshot, fragments, column, settings, allocator, held::add);
            return held;
        } catch (IOException | RuntimeException e) {
            held.close();
            throw e;
        }
    }

    static void write(
            Snapshot snapshot, List<FragmentEntry> fragments, FieldPath column, TextSettings settings, WriteChannel out)
            throws IOException {
        MessageSerializer.serialize(out, new Schema(List.of()));
        try (BufferAllocator allocator = new RootAllocator()) {
            build(snapshot, fragments, column, settings, allocator, batch -> MessageSerializer.serialize(out, batch));
        }
    }

    static ResidentText of(List<ArrowRecordBatch> batches) throws IOException {
        ResidentText held = new ResidentText();
        try {
            for (ArrowRecordBatch batch : batches) {
                held.add(batch);
            }
            return held;
        } catch (IOException | RuntimeException e) {
            held.close();
            throw e;
        }
    }

    public List<LuceneSegment> segments() {
        return segments;
    }

    @Override
    public long bytes() {
        return buffers.stream().mapToLong(ArrowBuf::capacity).sum();
    }

    @Override
    public void close() {
        buffers.forEach(ArrowBuf::close);
    }

    private static void build(
            Snapshot snapshot,
            List<FragmentEntry> fragments,
            FieldPath column,
            TextSettings settings,
            BufferAllocator allocator,
            BatchSink sink)
            throws IOException {
        long mostHeap = Math.min(BUILD_BYTES, Runtime.getRuntime().maxMemory() / BUILD_SHARE);
        long left = fragments.stream().mapToLong(FragmentEntry::physicalRows).sum();
        Analyzer analyzer = new Analyzer(settings);
        LuceneWriter writer = new LuceneWriter();
        Documents.Builder some = new Documents.Builder(analyzer);
        int gathered = 0;
        for (FragmentEntry fragment : fragments) {
            long end = left - fragment.physicalRows();
            try (Batches batches = LanceScan.of(column)
                    .inFragments(List.of(fragment.id()))
                    .batchRows(1024)
                    .open(snapshot.undeleted())) {
                while (batches.next()) {
                    MemberBatch texts = new MemberBatch(batches.column(0));
                    for (int row = 0, rows = batches.rows(); row < rows; row++) {
                        some.add(gathered++, texts.texts(row));
                        if (--left == 0 || some.tokenCount() >= TOKENS_AT_ONCE) {
                            writer.add(some.build(), gathered);
                            some = new Documents.Builder(analyzer);
                            gathered = 0;
                            if (left == 0 || writer.heapBytes() >= mostHeap) {
                                emit(writer.finish(), allocator, sink);
                                writer = new LuceneWriter();
                            }
                        }
                    }
                }
            }
            checkState(left == end, "Lance did not return every row");
        }
    }

    private static void emit(Map<String, byte[]> files, BufferAllocator allocator, BatchSink sink) throws IOException {
        List<byte[]> contents = new ArrayList<>(files.values());
        contents.add(0, String.join(NAME_SEPARATOR, files.keySet()).getBytes(StandardCharsets.UTF_8));
        try (ArrowBuf slab = Slab.of(
                allocator,
                contents.stream().mapToLong(content -> content.length).sum())) {
            slab.clear();
            List<ArrowBuf> slices = new ArrayList<>();
            for (byte[] content : contents) {
                slices.add(slab.slice(slab.writerIndex(), content.length));
                slab.writeBytes(content);
            }
            try (ArrowRecordBatch batch = new ArrowRecordBatch(0, List.of(), slices)) {
                sink.accept(batch);
            }
        }
    }

    private void add(ArrowRecordBatch batch) throws IOException {
        List<ByteBuffer> contents = batch.getBuffers().stream().map(Slab::view).toList();
        Map<String, ByteBuffer> files = new HashMap<>();
        for (String name : Splitter.on(NAME_SEPARATOR).split(StandardCharsets.UTF_8.decode(contents.get(0)))) {
            files.put(name, contents.get(1 + files.size()));
        }
        segments.add(new LuceneSegment(files));
        for (ArrowBuf buffer : batch.getBuffers()) {
            buffer.getReferenceManager().retain();
            buffers.add(buffer);
        }
    }
}
