package io.squire.fe.mysql;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.netty.buffer.ByteBuf;
import io.squire.common.Messages;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Column;
import io.squire.fe.session.ClientSession;
import io.squire.fe.sql.Parameter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the commands of one logged-in client. Blocks, so it stays off the event loop. */
final class Commands {
    private static final Logger LOG = LoggerFactory.getLogger(Commands.class);

    private static final int QUIT = 0x01;
    private static final int INIT_DB = 0x02;
    private static final int QUERY = 0x03;
    private static final int FIELD_LIST = 0x04;
    private static final int STATISTICS = 0x09;
    private static final int PROCESS_INFO = 0x0a;
    private static final int PROCESS_KILL = 0x0c;
    private static final int PING = 0x0e;
    private static final int STMT_PREPARE = 0x16;
    private static final int STMT_EXECUTE = 0x17;
    private static final int STMT_SEND_LONG_DATA = 0x18;
    private static final int STMT_CLOSE = 0x19;
    private static final int STMT_RESET = 0x1a;

    private static final int STMT_FETCH = 0x1c;
    private static final int RESET_CONNECTION = 0x1f;

    private final MysqlServer.Shared server;
    private final ClientSession session;
    private final Handshake.Request client;
    private final PreparedStatements prepared;
    private final Cursors cursors;

    Commands(MysqlServer.Shared server, ClientSession session, Handshake.Request client) {
        this.server = server;
        this.session = session;
        this.client = client;
        this.prepared = new PreparedStatements(server.limits().packetBytes());
        this.cursors = new Cursors(server.cursors());
    }

    /** Ends the login, and tells whether the connection stays open. */
    boolean welcome(String database, PacketWriter writer) {
        return answer(writer, () -> {
            session.admit();
            if (!database.isEmpty()) {
                session.useDatabase(database);
            }
            new Reply(writer, client, session).succeed(0);
        });
    }

    /** Tells whether the connection stays open. */
    boolean run(Packet packet, PacketWriter writer) {
        ByteBuf payload = packet.payload();
        if (payload != null && payload.isReadable() && payload.getByte(0) == QUIT) {
            return false;
        }
        answer(writer, () -> dispatch(packet.payloadWithin(server.limits().packetBytes()), writer));
        return true;
    }

    void close() {
        session.close();
        // Closing their files may block.
        server.statements().execute(cursors::end);
    }

    private void dispatch(ByteBuf in, PacketWriter writer) {
        Reply reply = new Reply(writer, client, session);
        int command = in.isReadable() ? in.readUnsignedByte() : 0;
        switch (command) {
            case QUERY -> query(Wire.readRest(RawLiterals.spelledOut(in)), reply);
            case PROCESS_INFO -> query("SHOW PROCESSLIST", reply);
            case PROCESS_KILL -> query("KILL " + (in.isReadable(Integer.BYTES) ? in.readUnsignedIntLE() : 0), reply);
            case INIT_DB -> {
                session.useDatabase(Wire.readRest(in));
                reply.succeed(0);
            }
            case FIELD_LIST -> {
                reply.fields(session.columnsOf(Wire.readTerminated(in)));
                reply.succeed(0);
            }
            case RESET_CONNECTION -> {
                cursors.closeAll();
                prepared.closeAll();
                session.reset();
                reply.succeed(0);
            }
            case PING -> reply.succeed(0);
            case STATISTICS -> writer.packet(out -> out.writeCharSequence(server.statistics(), StandardCharsets.UTF_8));
            case STMT_PREPARE -> {
                String sql = Wire.readRest(in);
                int parameters = session.prepare(sql);
                reply.prepared(prepared.add(sql, parameters), parameters, session.resultColumns(sql, parameters));
            }
            case STMT_EXECUTE -> execute(in, reply);
            case STMT_FETCH -> fetch(in, reply);
            case STMT_RESET -> {
                cursors.close(PreparedStatements.idIn(in));
                prepared.reset(in);
                reply.succeed(0);
            }
            // The protocol has no answer to these two.
            case STMT_SEND_LONG_DATA -> prepared.appendData(in);
            case STMT_CLOSE -> {
                cursors.close(PreparedStatements.idIn(in));
                prepared.close(in);
            }
            default ->
                throw new SqlException(
                        ErrorCode.UNKNOWN_COMMAND, "Command " + command + " of the MySQL protocol is not supported");
        }
    }

    private void execute(ByteBuf in, Reply reply) {
        int statement = PreparedStatements.idIn(in);
        cursors.close(statement);
        PreparedStatements.Bound bound = prepared.bind(in);
        if (!bound.wantsCursor()) {
            query(bound.sql(), bound.parameters(), reply.inBinary());
            return;
        }
        Cursor cursor = cursors.open(statement);
        Optional<List<Column>> columns = Optional.empty();
        try {
            server.questions().incrementAndGet();
            session.execute(bound.sql(), bound.parameters(), cursor);
            columns = cursor.finish();
        } finally {
            if (columns.isEmpty()) {
                cursors.close(statement);
            }
        }
        columns.ifPresent(reply::cursor);
        reply.succeed(session.warningCount());
    }

    private void fetch(ByteBuf in, Reply reply) {
        if (!in.isReadable(2 * Integer.BYTES)) {
            throw new SqlException(ErrorCode.WRONG_ARGUMENTS, "A fetch names a statement and a number of rows");
        }
        int statement = in.readIntLE();
        boolean more = false;
        try {
            more = reply.fetch(cursors.get(statement), in.readUnsignedIntLE());
        } finally {
            if (!more) {
                cursors.close(statement);
            }
        }
        reply.succeed(0);
    }

    private void query(String sql, Reply reply) {
        query(sql, List.of(), reply);
    }

    private void query(String sql, List<Parameter> parameters, Reply reply) {
        server.questions().incrementAndGet();
        session.execute(sql, parameters, reply);
        reply.succeed(session.warningCount());
    }

    @CanIgnoreReturnValue
    private static boolean answer(PacketWriter writer, Runnable action) {
        try {
            action.run();
            return true;
        } catch (SqlException e) {
            writer.error(e);
        } catch (RuntimeException e) {
            LOG.error("A command failed unexpectedly", e);
            writer.error(SqlException.generic("Internal error; the frontend's log has the details: " + Messages.of(e)));
        }
        return false;
    }
}
