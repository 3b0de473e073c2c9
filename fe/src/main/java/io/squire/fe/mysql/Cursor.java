package io.squire.fe.mysql;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.squire.common.Messages;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Column;
import io.squire.fe.result.RowSink;
import io.squire.thrift.TValue;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A whole result that waits for its client, as in MySQL. So the connection can run other statements between fetches, and
 * no backend waits. What exceeds a small buffer goes to a temporary file. Thread-safe.
 */
final class Cursor implements RowSink {
    private static final Logger LOG = LoggerFactory.getLogger(Cursor.class);
    private static final int BUFFER_BYTES = 16 << 10;

    private final CursorQuota quota;
    /** Each row after its length: first those to be written, and then those read ahead. */
    private ByteBuf buffer = Unpooled.buffer();

    private Optional<List<Column>> columns = Optional.empty();
    private @Nullable FileChannel file;
    private long fileBytes;
    private long readBytes;
    private boolean closed;

    Cursor(CursorQuota quota) {
        quota.open();
        this.quota = quota;
    }

    @Override
    public synchronized void columns(List<Column> header) {
        columns = Optional.of(header);
    }

    @Override
    public synchronized void row(List<TValue> values) {
        requireOpen();
        int start = buffer.writeInt(0).writerIndex();
        BinaryRows.write(buffer, columns.orElseThrow(), values);
        buffer.setInt(start - Integer.BYTES, buffer.writerIndex() - start);
        if (buffer.readableBytes() > BUFFER_BYTES) {
            spill();
        }
    }

    @Override
    public CompletableFuture<Void> flush() {
        return CompletableFuture.completedFuture(null);
    }

    /** Ends the writing. Empty if the statement gave no result. */
    synchronized Optional<List<Column>> finish() {
        requireOpen();
        if (file != null) {
            spill();
        }
        return columns;
    }

    /** The next row's packet, if there is one. */
    synchronized Optional<byte[]> next() {
        requireOpen();
        if (!buffer.isReadable() && readBytes == fileBytes) {
            return Optional.empty();
        }
        int length = holding(Integer.BYTES).readInt();
        byte[] row = Wire.readBytes(holding(length), length);
        if (!buffer.isReadable()) {
            buffer = Unpooled.EMPTY_BUFFER;
        }
        return Optional.of(row);
    }

    synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        buffer = Unpooled.EMPTY_BUFFER;
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            LOG.warn("A cursor's file did not close cleanly: {}", Messages.of(e));
        } finally {
            quota.close(fileBytes);
        }
    }

    private void spill() {
        quota.takeDisk(buffer.readableBytes());
        fileBytes += buffer.readableBytes();
        try {
            if (file == null) {
                // Only its owner can open it, and on Unix it loses its name at once, so no crash leaves it behind.
                file = FileChannel.open(
                        Files.createTempFile("squire-cursor", null),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
            }
            while (buffer.isReadable()) {
                buffer.readBytes(file, buffer.readableBytes());
            }
        } catch (IOException e) {
            throw failure(e);
        }
        buffer = Unpooled.buffer();
    }

    /** Reads on until the buffer has so many bytes. */
    private ByteBuf holding(int bytes) {
        if (file != null && buffer.readableBytes() < bytes) {
            buffer = Unpooled.buffer(Math.max(bytes, BUFFER_BYTES)).writeBytes(buffer);
            try {
                while (buffer.readableBytes() < bytes) {
                    int read = buffer.writeBytes(file, readBytes, buffer.writableBytes());
                    if (read < 0) {
                        throw new EOFException("it ends early");
                    }
                    readBytes += read;
                }
            } catch (IOException e) {
                throw failure(e);
            }
        }
        return buffer;
    }

    private void requireOpen() {
        if (closed) {
            throw SqlException.generic("The cursor was closed with its connection");
        }
    }

    private static SqlException failure(IOException e) {
        return SqlException.fault("Cannot keep a cursor's rows in the frontend's temporary directory (" + Messages.of(e)
                + "); make room there, or read the result as a stream, without a cursor");
    }
}
