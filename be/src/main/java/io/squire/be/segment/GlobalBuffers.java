package io.squire.be.segment;

import static com.google.common.base.Preconditions.checkState;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;

/**
 * Adds global buffers to a finished Lance 2 file, which Lance's Java writer cannot do. Such a file ends with buffer 0
 * (the schema), the columns' metadata, a table of where those are, a table of where the buffers are, and a footer that
 * points to the last three. Readers fetch all of that in one piece, so the new buffers go before it.
 */
final class GlobalBuffers {
    private static final int ALIGNMENT = 64;
    private static final int ENTRY_BYTES = 2 * Long.BYTES;

    private static final int FOOTER_BYTES = 40;
    private static final int COLUMN_METADATA = 0;
    private static final int COLUMN_TABLE = 8;
    private static final int BUFFER_TABLE = 16;
    private static final int BUFFER_COUNT = 24;
    private static final int COLUMN_COUNT = 28;

    private GlobalBuffers() {}

    /** They get the numbers from 1 on. */
    static void add(Path path, List<Message> buffers) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            ByteBuffer footer = read(file, file.length() - FOOTER_BYTES, FOOTER_BYTES);
            long bufferTable = footer.getLong(BUFFER_TABLE);
            checkState(
                    footer.getInt(BUFFER_COUNT) == 1 && bufferTable + ENTRY_BYTES + FOOTER_BYTES == file.length(),
                    "Lance wrote a file of an unknown layout");
            ByteBuffer schemaEntry = read(file, bufferTable, ENTRY_BYTES);
            long start = schemaEntry.getLong();
            ByteBuffer metadata = read(file, start, Math.toIntExact(bufferTable - start));

            ByteBuffer table = ByteBuffer.allocate((1 + buffers.size()) * ENTRY_BYTES)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .position(ENTRY_BYTES);
            long end = start;
            file.setLength(start);
            for (Message buffer : buffers) {
                table.putLong(end).putLong(buffer.getSerializedSize());
                file.seek(end);
                file.write(buffer.toByteArray());
                end += ((long) buffer.getSerializedSize() + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
            }
            table.rewind().putLong(end).putLong(schemaEntry.getLong());

            long shift = end - start;
            int columnTable = Math.toIntExact(footer.getLong(COLUMN_TABLE) - start);
            for (int column = 0; column < footer.getInt(COLUMN_COUNT); column++) {
                move(metadata, columnTable + column * ENTRY_BYTES, shift);
            }
            for (int pointer : List.of(COLUMN_METADATA, COLUMN_TABLE, BUFFER_TABLE)) {
                move(footer, pointer, shift);
            }
            footer.putInt(BUFFER_COUNT, 1 + buffers.size());
            file.seek(end);
            for (ByteBuffer part : List.of(metadata, table, footer)) {
                file.write(ByteString.copyFrom(part.clear()).toByteArray());
            }
        }
    }

    private static void move(ByteBuffer bytes, int pointer, long shift) {
        bytes.putLong(pointer, bytes.getLong(pointer) + shift);
    }

    private static ByteBuffer read(RandomAccessFile file, long position, int length) throws IOException {
        byte[] bytes = new byte[length];
        file.seek(position);
        file.readFully(bytes);
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
