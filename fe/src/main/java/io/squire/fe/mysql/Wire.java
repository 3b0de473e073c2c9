package io.squire.fe.mysql;

import io.netty.buffer.ByteBuf;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;

/** The protocol's integers and strings. Reading past the end throws {@link IndexOutOfBoundsException}. */
final class Wire {
    static final int UTF8MB4 = 45;
    static final int BINARY = 63;

    private Wire() {}

    static void writeLength(ByteBuf out, long value) {
        if (value < 0xfb) {
            out.writeByte((int) value);
        } else if (value < 1 << 16) {
            out.writeByte(0xfc).writeShortLE((int) value);
        } else if (value < 1 << 24) {
            out.writeByte(0xfd).writeMediumLE((int) value);
        } else {
            out.writeByte(0xfe).writeLongLE(value);
        }
    }

    static long readLength(ByteBuf in) {
        int first = in.readUnsignedByte();
        return switch (first) {
            case 0xfc -> in.readUnsignedShortLE();
            case 0xfd -> in.readUnsignedMediumLE();
            case 0xfe -> in.readLongLE();
            default -> first;
        };
    }

    static void writeCounted(ByteBuf out, String text) {
        writeCounted(out, ByteBuffer.wrap(text.getBytes(StandardCharsets.UTF_8)));
    }

    static void writeCounted(ByteBuf out, ByteBuffer bytes) {
        writeLength(out, bytes.remaining());
        out.writeBytes(bytes);
    }

    static void writeTerminated(ByteBuf out, String text) {
        out.writeBytes(text.getBytes(StandardCharsets.UTF_8)).writeByte(0);
    }

    static byte[] readBytes(ByteBuf in, long length) {
        if (length < 0 || length > in.readableBytes()) {
            throw new IndexOutOfBoundsException("a field of " + length + " bytes");
        }
        byte[] bytes = new byte[(int) length];
        in.readBytes(bytes);
        return bytes;
    }

    /** Up to a zero byte, or else to the end. */
    static String readTerminated(ByteBuf in) {
        int length = in.bytesBefore((byte) 0);
        if (length < 0) {
            return readRest(in);
        }
        String text = readRest(in.readSlice(length));
        in.skipBytes(1);
        return text;
    }

    static String readRest(ByteBuf in) {
        try {
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(in.readSlice(in.readableBytes()).nioBuffer())
                    .toString();
        } catch (CharacterCodingException e) {
            throw new SqlException(
                    ErrorCode.GENERIC, "The text is not UTF-8; set the client's character set to utf8mb4", e);
        }
    }
}
