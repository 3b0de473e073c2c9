package io.squire.fe.mysql;

import com.google.common.base.Strings;
import io.netty.buffer.ByteBuf;
import io.squire.fe.error.SqlException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes a row of text values in the binary form that prepared statements answer in. */
final class BinaryRows {
    private static final int RESERVED_BITS = 2;
    private static final String CLOCK = "(\\d{2,4}):(\\d\\d):(\\d\\d)(?:\\.(\\d{1,6})\\d*)?";
    private static final Pattern DATE_TIME = Pattern.compile("\\+?(\\d{4,5})-(\\d\\d)-(\\d\\d)(?: " + CLOCK + ")?");
    private static final Pattern TIME = Pattern.compile("(-?)" + CLOCK);

    private BinaryRows() {}

    static void write(ByteBuf out, List<Column> columns, List<@Nullable ByteBuffer> values) {
        int nulls = out.writeByte(0).writerIndex();
        out.writeZero((values.size() + RESERVED_BITS + 7) / 8);
        for (int i = 0; i < values.size(); i++) {
            ByteBuffer value = values.get(i);
            if (value == null) {
                int at = nulls + (i + RESERVED_BITS) / 8;
                out.setByte(at, out.getByte(at) | 1 << ((i + RESERVED_BITS) % 8));
            } else {
                write(out, columns.get(i), value.duplicate());
            }
        }
    }

    private static void write(ByteBuf out, Column column, ByteBuffer value) {
        switch (column.type()) {
            case TINY -> out.writeByte(Integer.parseInt(text(value)));
            case SHORT -> out.writeShortLE(Integer.parseInt(text(value)));
            case LONG -> out.writeIntLE(Integer.parseInt(text(value)));
            case LONGLONG -> out.writeLongLE(Long.parseLong(text(value)));
            case FLOAT -> out.writeFloatLE(Float.parseFloat(real(value)));
            case DOUBLE -> out.writeDoubleLE(Double.parseDouble(real(value)));
            case DATE, DATETIME -> dateTime(out, column, text(value));
            case TIME -> time(out, column, text(value));
            case DECIMAL, BLOB, STRING -> {
                Wire.writeLength(out, value.remaining());
                out.writeBytes(value);
            }
        }
    }

    private static String text(ByteBuffer value) {
        return StandardCharsets.ISO_8859_1.decode(value).toString();
    }

    /** In the spelling that Java parses. */
    private static String real(ByteBuffer value) {
        String text = text(value);
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "nan" -> "NaN";
            case "inf" -> "Infinity";
            case "-inf" -> "-Infinity";
            default -> text;
        };
    }

    private static void dateTime(ByteBuf out, Column column, String text) {
        Matcher parts = DATE_TIME.matcher(text);
        if (!parts.matches() || part(parts, 1) > 0xffff) {
            throw unfit(column, text);
        }
        boolean clock = parts.group(4) != null;
        out.writeByte(clock ? 11 : 4)
                .writeShortLE(part(parts, 1))
                .writeByte(part(parts, 2))
                .writeByte(part(parts, 3));
        if (clock) {
            clock(out, parts, 4);
        }
    }

    private static void time(ByteBuf out, Column column, String text) {
        Matcher parts = TIME.matcher(text);
        if (!parts.matches()) {
            throw unfit(column, text);
        }
        out.writeByte(12).writeBoolean(!parts.group(1).isEmpty()).writeIntLE(part(parts, 2) / 24);
        clock(out, parts, 2);
    }

    private static void clock(ByteBuf out, Matcher parts, int hour) {
        out.writeByte(part(parts, hour) % 24)
                .writeByte(part(parts, hour + 1))
                .writeByte(part(parts, hour + 2))
                .writeIntLE(Integer.parseInt(Strings.padEnd(Strings.nullToEmpty(parts.group(hour + 3)), 6, '0')));
    }

    private static int part(Matcher parts, int group) {
        return Integer.parseInt(parts.group(group));
    }

    private static SqlException unfit(Column column, String text) {
        return SqlException.generic("Column '" + column.name() + "' holds " + text
                + ", which the binary protocol cannot carry; cast it to text, or do not prepare the statement");
    }
}
