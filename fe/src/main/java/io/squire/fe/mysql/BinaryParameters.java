package io.squire.fe.mysql;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Numbers;
import io.squire.fe.sql.Parameter;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.StringJoiner;

/** Reads the parameters of COM_STMT_EXECUTE. Reading past the end throws {@link IndexOutOfBoundsException}. */
final class BinaryParameters {
    private static final int UNSIGNED = 0x8000;
    private static final int VECTOR = 242;

    private BinaryParameters() {}

    /** The type is the protocol's code, with its flags in the high byte. */
    static Parameter read(ByteBuf in, int type) {
        boolean unsigned = (type & UNSIGNED) != 0;
        return switch (type & 0xff) {
            case 6 -> new Parameter.Null();
            case 1 -> number(unsigned ? in.readUnsignedByte() : in.readByte());
            case 2, 13 -> number(unsigned ? in.readUnsignedShortLE() : in.readShortLE());
            case 3, 9 -> number(unsigned ? in.readUnsignedIntLE() : in.readIntLE());
            case 8 -> unsigned ? number(Long.toUnsignedString(in.readLongLE())) : number(in.readLongLE());
            case 4 -> real(Float.toString(in.readFloatLE()));
            case 5 -> real(Double.toString(in.readDoubleLE()));
            case 0, 246 -> number(Wire.readRest(counted(in)));
            case 7, 10, 12 -> new Parameter.Text(dateTime(in.readSlice(in.readUnsignedByte()), (type & 0xff) == 10));
            case 11 -> new Parameter.Text(time(in.readSlice(in.readUnsignedByte())));
            default -> fromBytes(counted(in), type);
        };
    }

    /** A value that came as bytes, in the packet or ahead of it. */
    static Parameter fromBytes(ByteBuf bytes, int type) {
        if ((type & 0xff) == VECTOR) {
            StringJoiner vector = new StringJoiner(",", "[", "]");
            while (bytes.isReadable()) {
                vector.add(Float.toString(bytes.readFloatLE()));
            }
            return new Parameter.Text(vector.toString());
        }
        if (!ByteBufUtil.isText(bytes, StandardCharsets.UTF_8)) {
            return new Parameter.Bytes(ByteBuffer.wrap(ByteBufUtil.getBytes(bytes)));
        }
        return new Parameter.Text(Wire.readRest(bytes));
    }

    private static ByteBuf counted(ByteBuf in) {
        return Unpooled.wrappedBuffer(Wire.readBytes(in, Wire.readLength(in)));
    }

    private static Parameter number(long value) {
        return new Parameter.Numeral(BigDecimal.valueOf(value));
    }

    private static Parameter number(String text) {
        return new Parameter.Numeral(parse(text));
    }

    /** JavaScript sends every number as a double, also for LIMIT and top_k. */
    private static Parameter real(String text) {
        return number(parse(text).stripTrailingZeros().toPlainString());
    }

    private static BigDecimal parse(String text) {
        return Numbers.parse(text)
                .orElseThrow(() -> new SqlException(
                        ErrorCode.WRONG_ARGUMENTS, "A numeric parameter is not a finite number; send another value"));
    }

    /** Trailing fields that are zero are left out of the packet. */
    private static String dateTime(ByteBuf in, boolean dateOnly) {
        String date = in.isReadable()
                ? String.format(Locale.ROOT, "%04d-%02d-%02d", in.readUnsignedShortLE(), in.readByte(), in.readByte())
                : "0000-00-00";
        return dateOnly ? date : date + " " + clock(in, 0);
    }

    private static String time(ByteBuf in) {
        return in.isReadable() ? (in.readBoolean() ? "-" : "") + clock(in, in.readUnsignedIntLE()) : clock(in, 0);
    }

    private static String clock(ByteBuf in, long days) {
        if (!in.isReadable()) {
            return "00:00:00";
        }
        String whole =
                String.format(Locale.ROOT, "%02d:%02d:%02d", days * 24 + in.readByte(), in.readByte(), in.readByte());
        return in.isReadable() ? whole + String.format(Locale.ROOT, ".%06d", in.readUnsignedIntLE()) : whole;
    }
}
