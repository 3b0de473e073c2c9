package io.squire.fe.mysql;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Parameter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** The prepared statements of one connection. Each is kept as text, and is planned anew whenever it runs. */
final class PreparedStatements {
    private static final int MAX_STATEMENTS = 1024;
    private static final int MAX_PARAMETERS = 0xffff;
    private static final int READ_ONLY_CURSOR = 1;

    private final Map<Integer, Prepared> byId = new HashMap<>();
    private final int maxBytes;
    private long heldBytes;
    private int lastId;

    /** A statement with its values, ready to run. */
    record Bound(String sql, List<Parameter> parameters, boolean wantsCursor) {}

    private static final class Prepared {
        final String sql;
        final int count;
        final Map<Integer, ByteBuf> sentAhead = new HashMap<>();
        /** Clients send the types only when they change. */
        int[] types = {};
        /** Data sent ahead gets no reply, so its error waits for the execution. */
        Optional<SqlException> failure = Optional.empty();

        Prepared(String sql, int count) {
            this.sql = sql;
            this.count = count;
        }
    }

    /** Statement texts and data sent ahead may hold {@code maxBytes} together. */
    PreparedStatements(int maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Gives the statement's id. */
    int add(String sql, int parameters) {
        if (parameters > MAX_PARAMETERS) {
            throw SqlException.generic("A statement has at most " + MAX_PARAMETERS + " parameters; split it");
        }
        if (byId.size() >= MAX_STATEMENTS || heldBytes + sql.length() > maxBytes) {
            throw full();
        }
        heldBytes += sql.length();
        byId.put(++lastId, new Prepared(sql, parameters));
        return lastId;
    }

    /** Of the statement that a command names, without reading on. None has the id 0. */
    static int idIn(ByteBuf in) {
        return in.isReadable(Integer.BYTES) ? in.getIntLE(in.readerIndex()) : 0;
    }

    Bound bind(ByteBuf in) {
        Prepared statement = named(in);
        try {
            if (statement.failure.isPresent()) {
                throw statement.failure.get();
            }
            boolean wantsCursor = (in.readByte() & READ_ONLY_CURSOR) != 0;
            // The iteration count, which is always 1.
            in.skipBytes(Integer.BYTES);
            return new Bound(statement.sql, statement.count == 0 ? List.of() : values(statement, in), wantsCursor);
        } catch (IndexOutOfBoundsException e) {
            throw new SqlException(
                    ErrorCode.WRONG_ARGUMENTS,
                    "The statement needs " + statement.count + " parameters, with their types; bind them all",
                    e);
        } finally {
            clear(statement);
        }
    }

    void appendData(ByteBuf in) {
        Prepared statement = find(in).orElse(null);
        if (statement == null || statement.failure.isPresent()) {
            return;
        }
        int index = in.isReadable(Short.BYTES) ? in.readUnsignedShortLE() : statement.count;
        if (index >= statement.count) {
            statement.failure = Optional.of(new SqlException(
                    ErrorCode.WRONG_ARGUMENTS, "Data was sent for a parameter that the statement does not have"));
        } else if (heldBytes + in.readableBytes() > maxBytes) {
            statement.failure = Optional.of(full());
        } else {
            heldBytes += in.readableBytes();
            statement
                    .sentAhead
                    .computeIfAbsent(index, absent -> Unpooled.buffer(0))
                    .writeBytes(in);
        }
    }

    void reset(ByteBuf in) {
        clear(named(in));
    }

    void close(ByteBuf in) {
        Prepared statement = in.isReadable(Integer.BYTES) ? byId.remove(in.readIntLE()) : null;
        if (statement != null) {
            clear(statement);
            heldBytes -= statement.sql.length();
        }
    }

    void closeAll() {
        byId.clear();
        heldBytes = 0;
    }

    private static List<Parameter> values(Prepared statement, ByteBuf in) {
        BitSet nulls = BitSet.valueOf(Wire.readBytes(in, (statement.count + 7) / 8));
        if (in.readBoolean()) {
            statement.types = IntStream.range(0, statement.count)
                    .map(i -> in.readUnsignedShortLE())
                    .toArray();
        }
        List<Parameter> values = new ArrayList<>();
        for (int i = 0; i < statement.count; i++) {
            ByteBuf ahead = statement.sentAhead.get(i);
            if (ahead != null) {
                values.add(BinaryParameters.fromBytes(ahead.duplicate(), statement.types[i]));
            } else {
                values.add(nulls.get(i) ? new Parameter.Null() : BinaryParameters.read(in, statement.types[i]));
            }
        }
        return values;
    }

    private void clear(Prepared statement) {
        statement.sentAhead.values().forEach(data -> heldBytes -= data.readableBytes());
        statement.sentAhead.clear();
        statement.failure = Optional.empty();
    }

    private Optional<Prepared> find(ByteBuf in) {
        int id = in.isReadable(Integer.BYTES) ? in.readIntLE() : 0;
        return Optional.ofNullable(byId.get(id));
    }

    private Prepared named(ByteBuf in) {
        return find(in).orElseThrow(() -> new SqlException(
                ErrorCode.UNKNOWN_PREPARED_STATEMENT,
                "This connection has no such prepared statement; prepare it again"));
    }

    private SqlException full() {
        return new SqlException(
                ErrorCode.TOO_MANY_PREPARED_STATEMENTS,
                "A connection holds at most " + MAX_STATEMENTS + " prepared statements, and " + maxBytes
                        + " bytes of their text and data; close some");
    }
}
