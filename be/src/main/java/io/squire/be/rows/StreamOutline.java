package io.squire.be.rows;

import com.google.common.io.LittleEndianDataInputStream;
import io.squire.be.error.BackendException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * What the messages of some Arrow IPC streams say, without their bodies. Arrow's own reader believes the lengths in them,
 * and takes a stream that is cut short between two messages for a whole one.
 *
 * @param schema that of the first stream
 */
record StreamOutline(Schema schema, int streams, int rows) {
    static final int MAX_ROWS = 1_000_000_000;
    static final int MAX_FIELDS = 10_000;
    static final int MAX_DEPTH = 16;

    private static final int MAX_MESSAGE_BYTES = 8 << 20;

    static StreamOutline of(Spool bytes) throws IOException {
        Schema schema = new Schema(List.of());
        int streams = 0;
        long rows = 0;
        try (LittleEndianDataInputStream in = new LittleEndianDataInputStream(bytes.open())) {
            boolean ended = true;
            for (long left = bytes.size(); left > 0 || !ended; ) {
                if (in.readInt() != MessageSerializer.IPC_CONTINUATION_TOKEN) {
                    throw malformed("it is not in Arrow's stream format");
                }
                int length = in.readInt();
                left -= 2L * Integer.BYTES + length;
                if (length < 0 || length > MAX_MESSAGE_BYTES || left < 0) {
                    throw new EOFException();
                }
                if (length == 0 && !ended) {
                    ended = true;
                    continue;
                }
                Message message = Message.getRootAsMessage(ByteBuffer.wrap(in.readNBytes(length)));
                left -= message.bodyLength();
                if (message.bodyLength() < 0 || left < 0) {
                    throw new EOFException();
                }
                if (ended != (message.headerType() == MessageHeader.Schema)) {
                    throw malformed("it does not have exactly one schema, at its start");
                }
                if (ended && streams++ == 0) {
                    schema = schema(message);
                } else if (message.headerType() == MessageHeader.RecordBatch) {
                    long more = ((RecordBatch) message.header(new RecordBatch())).length();
                    rows += more;
                    if (more < 0 || more > MAX_ROWS || rows > MAX_ROWS) {
                        throw BackendException.invalid("One write may have " + MAX_ROWS + " rows; split it");
                    }
                }
                ended = false;
                in.skipNBytes(message.bodyLength());
            }
        } catch (EOFException e) {
            throw malformed("it is cut short");
        } catch (BackendException e) {
            throw e;
        } catch (RuntimeException e) {
            throw malformed("a message in it is damaged");
        }
        return new StreamOutline(schema, streams, (int) rows);
    }

    static BackendException malformed(String reason) {
        return BackendException.invalid(
                "The rows must be one whole Arrow IPC stream, but " + reason + "; send them again");
    }

    private static Schema schema(Message message) {
        org.apache.arrow.flatbuf.Schema schema =
                (org.apache.arrow.flatbuf.Schema) message.header(new org.apache.arrow.flatbuf.Schema());
        int fields = 0;
        for (int i = 0; i < schema.fieldsLength(); i++) {
            fields = count(schema.fields(i), 1, fields);
        }
        return Schema.convertSchema(schema);
    }

    /** The fields of a message may point to each other in circles. */
    private static int count(org.apache.arrow.flatbuf.Field field, int depth, int before) {
        if (depth > MAX_DEPTH || before >= MAX_FIELDS) {
            throw BackendException.invalid(
                    "Rows may have %d fields, nested %d deep; simplify their schema".formatted(MAX_FIELDS, MAX_DEPTH));
        }
        int count = before + 1;
        for (int i = 0; i < field.childrenLength(); i++) {
            count = count(field.children(i), depth + 1, count);
        }
        return count;
    }
}
