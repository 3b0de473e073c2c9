package io.squire.fe.mysql;

import static com.google.common.base.Preconditions.checkState;

import io.netty.buffer.ByteBuf;
import io.squire.fe.result.Column;
import io.squire.fe.result.RowSink;
import io.squire.fe.result.Written;
import io.squire.fe.session.ClientSession;
import io.squire.thrift.TValue;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The answer to one command. */
final class Reply implements RowSink {
    private static final int OK = 0x00;
    private static final int EOF = 0xfe;
    private static final int NULL_VALUE = 0xfb;
    private static final int AUTOCOMMIT = 2;
    private static final int CURSOR_EXISTS = 0x40;
    private static final int LAST_ROW_SENT = 0x80;
    private static final int FETCH_PAGE_BYTES = 1 << 20;
    private static final int NOT_NULL_FLAG = 1;
    private static final int BINARY_FLAG = 128;

    private final PacketWriter writer;
    private final NonFiniteFloats floats;
    private final ClientSession session;
    private boolean hasColumns;
    private boolean binary;
    private int cursorStatus;
    private long affectedRows;
    private List<Column> header = List.of();

    Reply(PacketWriter writer, Handshake.Request client, ClientSession session) {
        this.writer = writer;
        this.floats = NonFiniteFloats.forDriver(client.driver());
        this.session = session;
    }

    @Override
    public void columns(List<Column> columns) {
        checkState(!hasColumns, "a reply has one header");
        hasColumns = true;
        header = columns;
        writer.packet(out -> Wire.writeLength(out, columns.size()));
        define(columns);
    }

    /** For the execution of a prepared statement. */
    Reply inBinary() {
        binary = true;
        return this;
    }

    /** Names the columns of a cursor. Their EOF packet is the one of {@link #succeed}. */
    void cursor(List<Column> columns) {
        hasColumns = true;
        cursorStatus = CURSOR_EXISTS;
        writer.packet(out -> Wire.writeLength(out, columns.size()));
        columns.forEach(column -> writer.packet(out -> define(column, out)));
    }

    /** Sends up to so many rows, as fast as the client takes them. Tells whether the cursor stays open. */
    boolean fetch(Cursor cursor, long rows) {
        hasColumns = true;
        long unsent = 0;
        for (long sent = 0; sent < rows; sent++) {
            Optional<byte[]> row = cursor.next();
            if (row.isEmpty()) {
                cursorStatus = LAST_ROW_SENT;
                return false;
            }
            writer.packet(out -> out.writeBytes(row.get()));
            unsent += row.get().length;
            if (unsent >= FETCH_PAGE_BYTES) {
                writer.flush().join();
                unsent = 0;
            }
        }
        cursorStatus = CURSOR_EXISTS;
        return true;
    }

    /** Each execution names its columns again, from the schema of that moment. */
    void prepared(int id, int parameters, List<Column> columns) {
        writer.packet(out -> out.writeByte(OK)
                .writeIntLE(id)
                .writeShortLE(columns.size())
                .writeShortLE(parameters)
                .writeZero(3));
        if (parameters > 0) {
            define(Collections.nCopies(parameters, Column.text("?")));
        }
        if (!columns.isEmpty()) {
            define(columns);
        }
    }

    private void define(List<Column> columns) {
        columns.forEach(column -> writer.packet(out -> define(column, out)));
        writer.packet(out -> eof(out, 0));
    }

    @Override
    public void row(List<TValue> values) {
        if (binary) {
            writer.packet(out -> BinaryRows.write(out, header, values));
            return;
        }
        writer.packet(out -> {
            for (TValue value : values) {
                if (value.isSetNone()) {
                    out.writeByte(NULL_VALUE);
                } else {
                    Wire.writeCounted(out, floats.spell(value));
                }
            }
        });
    }

    @Override
    public CompletableFuture<Void> flush() {
        return writer.flush();
    }

    @Override
    public void written(Written outcome) {
        affectedRows = outcome.affected();
    }

    /** The answer to COM_FIELD_LIST: definitions with a default value each, and no count. */
    void fields(List<Column> columns) {
        hasColumns = true;
        columns.forEach(column -> writer.packet(out -> {
            define(column, out);
            out.writeByte(NULL_VALUE);
        }));
    }

    void succeed(int warnings) {
        writer.packet(out -> {
            if (hasColumns) {
                eof(out, warnings);
            } else {
                Wire.writeLength(out.writeByte(OK), affectedRows);
                // No insert id.
                out.writeZero(1).writeShortLE(status()).writeShortLE(warnings);
            }
        });
    }

    private void eof(ByteBuf out, int warnings) {
        out.writeByte(EOF).writeShortLE(warnings).writeShortLE(status());
    }

    private int status() {
        return cursorStatus | (session.autocommit() ? AUTOCOMMIT : 0);
    }

    private static void define(Column column, ByteBuf out) {
        boolean text = column.type() == Column.Type.STRING;
        // Catalog, database, table and its original, name and its original.
        Stream.of("def", "", "", "", column.name(), column.name()).forEach(part -> Wire.writeCounted(out, part));
        out.writeByte(0x0c)
                .writeShortLE(text ? Wire.UTF8MB4 : Wire.BINARY)
                .writeIntLE(column.length())
                .writeByte(
                        switch (column.type()) {
                            case TINY -> 1;
                            case SHORT -> 2;
                            case LONG -> 3;
                            case FLOAT -> 4;
                            case DOUBLE -> 5;
                            case LONGLONG -> 8;
                            case DATE -> 10;
                            case TIME -> 11;
                            case DATETIME -> column.isZoned() ? 7 : 12;
                            case DECIMAL -> 246;
                            case BLOB -> 252;
                            case STRING -> 253;
                        })
                .writeShortLE((column.nullable() ? 0 : NOT_NULL_FLAG) | (text ? 0 : BINARY_FLAG))
                .writeByte(column.decimals())
                .writeZero(2);
    }
}
