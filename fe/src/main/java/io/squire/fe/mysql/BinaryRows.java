package io.squire.fe.mysql;

import io.netty.buffer.ByteBuf;
import io.squire.common.ValueText;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Column;
import io.squire.thrift.TClock;
import io.squire.thrift.TValue;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;

/** Writes a row in the binary form that prepared statements answer in. */
final class BinaryRows {
    private static final int RESERVED_BITS = 2;

    private BinaryRows() {}

    static void write(ByteBuf out, List<Column> columns, List<TValue> values) {
        int nulls = out.writeByte(0).writerIndex();
        out.writeZero((values.size() + RESERVED_BITS + 7) / 8);
        for (int i = 0; i < values.size(); i++) {
            if (values.get(i).isSetNone()) {
                int at = nulls + (i + RESERVED_BITS) / 8;
                out.setByte(at, out.getByte(at) | 1 << ((i + RESERVED_BITS) % 8));
            } else {
                write(out, columns.get(i), values.get(i));
            }
        }
    }

    private static void write(ByteBuf out, Column column, TValue value) {
        switch (column.type()) {
            case TINY -> out.writeByte(number(value).intValue());
            case SHORT -> out.writeShortLE(number(value).intValue());
            case LONG -> out.writeIntLE(number(value).intValue());
            case LONGLONG -> out.writeLongLE(number(value).longValue());
            case FLOAT -> out.writeFloatLE(number(value).floatValue());
            case DOUBLE -> out.writeDoubleLE(number(value).doubleValue());
            case DATE -> date(out.writeByte(4), column, value);
            case DATETIME -> {
                date(out.writeByte(11), column, value);
                clock(out, value.getDatetime());
            }
            // Not negative, and no days.
            case TIME -> clock(out.writeByte(12).writeZero(5), value.getTime());
            case DECIMAL, BLOB, STRING -> Wire.writeCounted(out, ValueText.bytes(value));
        }
    }

    private static Number number(TValue value) {
        return value.getFieldValue() instanceof Number number ? number : new BigDecimal(ValueText.of(value));
    }

    private static void date(ByteBuf out, Column column, TValue value) {
        LocalDateTime day = ValueText.shown((TClock) value.getFieldValue());
        if (day.getYear() < 0 || day.getYear() > 0xffff) {
            throw SqlException.generic("Column '" + column.name() + "' holds " + ValueText.of(value)
                    + ", which the binary protocol cannot carry; cast it to text, or do not prepare the statement");
        }
        out.writeShortLE(day.getYear()).writeByte(day.getMonthValue()).writeByte(day.getDayOfMonth());
    }

    private static void clock(ByteBuf out, TClock clock) {
        LocalDateTime time = ValueText.shown(clock);
        out.writeByte(time.getHour())
                .writeByte(time.getMinute())
                .writeByte(time.getSecond())
                .writeIntLE(time.getNano() / 1000);
    }
}
