package io.squire.be.resident;

import com.google.common.primitives.Ints;
import io.netty.util.internal.PlatformDependent;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.zip.CRC32C;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageMetadataResult;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;

/** The format of a segment: an Arrow IPC stream, followed by a CRC-32C of the segment's name and that stream. */
final class SegmentFile {
    /** A file is mapped in pieces of about this size, since one mapping holds under 2 GiB. */
    static final long WINDOW_BYTES = 1 << 30;

    private static final int READ_BYTES = 1 << 20;

    private SegmentFile() {}

    /** Writes a schema, and then batches. */
    interface Content {
        void writeTo(WriteChannel out) throws IOException;
    }

    /** Makes a part of a file's batches. It retains the buffers that it needs. */
    interface Reader {
        Part read(Schema schema, List<ArrowRecordBatch> batches, BufferAllocator allocator) throws IOException;
    }

    /**
     * It does not sync: the checksum finds a file that a crash has cut short.
     *
     * @param hasRoom is asked before the file grows to a size
     */
    static void write(Path file, String name, Content content, LongPredicate hasRoom) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            WriteChannel out = new WriteChannel(channel) {
                @Override
                public long write(ByteBuffer bytes) throws IOException {
                    if (!hasRoom.test(getCurrentPosition() + bytes.remaining())) {
                        throw new IOException("it is larger than the room for it");
                    }
                    return super.write(bytes);
                }
            };
            content.writeTo(out);
            ArrowStreamWriter.writeEndOfStream(out, IpcOption.DEFAULT);
            out.write(Ints.toByteArray(checksum(channel, name, channel.size())));
        }
    }

    static boolean isIntact(Path file, String name) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            long end = channel.size() - Integer.BYTES;
            ByteBuffer stored = ByteBuffer.allocate(Integer.BYTES);
            return end > 0
                    && channel.read(stored, end) == Integer.BYTES
                    && stored.getInt(0) == checksum(channel, name, end);
        }
    }

    /** The file stays mapped until the part is closed. */
    static Part map(Path file, Reader reader, BufferAllocator allocator) throws IOException {
        List<ArrowRecordBatch> batches = new ArrayList<>();
        List<ArrowBuf> windows = new ArrayList<>();
        try (FileChannel channel = FileChannel.open(file)) {
            ReadChannel in = new ReadChannel(channel);
            Schema schema = MessageSerializer.deserializeSchema(in);
            long start = 0;
            long end = 0;
            for (MessageMetadataResult message = MessageSerializer.readMessage(in);
                    message != null;
                    message = MessageSerializer.readMessage(in)) {
                long at = channel.position();
                long length = message.getMessageBodyLength();
                if (at + length > end) {
                    start = at;
                    end = Math.min(channel.size(), at + Math.max(length, WINDOW_BYTES));
                    windows.add(allocator.wrapForeignAllocation(
                            new Mapping(channel.map(FileChannel.MapMode.READ_ONLY, start, end - start))));
                }
                ArrowBuf body = windows.get(windows.size() - 1).slice(at - start, length);
                // Deserializing releases it.
                body.getReferenceManager().retain();
                batches.add(MessageSerializer.deserializeRecordBatch(message, body));
                channel.position(at + length);
            }
            return reader.read(schema, batches, allocator);
        } finally {
            batches.forEach(ArrowRecordBatch::close);
            windows.forEach(ArrowBuf::close);
        }
    }

    /** It reads with system calls, since a disk error under a mapping would end the process here. */
    private static int checksum(FileChannel channel, String name, long end) throws IOException {
        CRC32C sum = new CRC32C();
        sum.update(name.getBytes(StandardCharsets.UTF_8));
        ByteBuffer block = ByteBuffer.allocate(READ_BYTES);
        for (long at = 0; at < end; at += block.limit()) {
            if (channel.read(block.clear().limit((int) Math.min(READ_BYTES, end - at)), at) < 0) {
                throw new EOFException();
            }
            sum.update(block.flip());
        }
        return (int) sum.getValue();
    }

    /** Unmapped when Arrow releases it, so that a deleted file frees its room at once. */
    private static final class Mapping extends ForeignAllocation {
        private final MappedByteBuffer buffer;

        Mapping(MappedByteBuffer buffer) {
            super(buffer.capacity(), MemoryUtil.getByteBufferAddress(buffer));
            this.buffer = buffer;
        }

        @Override
        protected void release0() {
            PlatformDependent.freeDirectBuffer(buffer);
        }
    }
}
