package io.squire.be.lance;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.squire.be.error.BackendException;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Prints the binary form in which Lance stores JSON, as its scans do. Lance 7 converts only the top-level columns of a
 * scan, so rows that are fetched by address, and JSON within a struct or list, arrive in that form.
 *
 * <p>A container is a header with its kind and size, an entry with the kind and length of each item, and then the items.
 * An object has all its keys before its values. Numbers are big-endian.
 */
public final class Jsonb {
    private static final JsonFactory JSON =
            JsonFactory.builder().disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE).build();

    private static final int SCALAR = 1;
    private static final int OBJECT = 2;
    private static final int ARRAY = 4;
    private static final int KIND_SHIFT = 28;
    private static final int LENGTH_MASK = (1 << KIND_SHIFT) - 1;

    private Jsonb() {}

    /** Whether values of an Arrow type are JSON that is still in that form. */
    public static boolean isStored(TField column, ArrowType type) {
        return column.getKind() == TTypeKind.JSON && type instanceof ArrowType.LargeBinary;
    }

    /** In UTF-8. */
    public static byte[] text(byte[] stored) {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = JSON.createGenerator(text)) {
            if (stored.length == 0) {
                out.writeNull();
            } else {
                container(ByteBuffer.wrap(stored), out);
            }
        } catch (IOException | IndexOutOfBoundsException | IllegalArgumentException e) {
            throw BackendException.invalid(
                    "A JSON value is damaged, or of a kind that Squire does not know; leave its column out");
        }
        return text.toString().getBytes(StandardCharsets.UTF_8);
    }

    private static void container(ByteBuffer bytes, JsonGenerator out) throws IOException {
        int kind = bytes.getInt(0) >>> (KIND_SHIFT + 1);
        int size = kind == SCALAR ? 1 : bytes.getInt(0) & LENGTH_MASK;
        int firstValue = kind == OBJECT ? size : 0;
        int keyAt = Integer.BYTES * (1 + firstValue + size);
        int valueAt = keyAt;
        for (int key = 0; key < firstValue; key++) {
            valueAt += entry(bytes, key) & LENGTH_MASK;
        }
        switch (kind) {
            case OBJECT -> out.writeStartObject();
            case ARRAY -> out.writeStartArray();
            case SCALAR -> {}
            default -> throw new IOException("container " + kind);
        }
        for (int item = 0; item < size; item++) {
            if (kind == OBJECT) {
                int length = entry(bytes, item) & LENGTH_MASK;
                out.writeFieldName(string(bytes.slice(keyAt, length)));
                keyAt += length;
            }
            int entry = entry(bytes, firstValue + item);
            value(entry >>> KIND_SHIFT, bytes.slice(valueAt, entry & LENGTH_MASK), out);
            valueAt += entry & LENGTH_MASK;
        }
        if (kind == OBJECT) {
            out.writeEndObject();
        } else if (kind == ARRAY) {
            out.writeEndArray();
        }
    }

    private static int entry(ByteBuffer container, int place) {
        return container.getInt(Integer.BYTES * (1 + place));
    }

    private static void value(int kind, ByteBuffer bytes, JsonGenerator out) throws IOException {
        switch (kind) {
            case 0 -> out.writeNull();
            case 1 -> out.writeString(string(bytes));
            case 2 -> out.writeRawValue(number(bytes));
            case 3, 4 -> out.writeBoolean(kind == 4);
            case 5 -> container(bytes, out);
            default -> throw new IOException("entry " + kind);
        }
    }

    private static String string(ByteBuffer bytes) {
        return StandardCharsets.UTF_8.decode(bytes).toString();
    }

    private static String number(ByteBuffer bytes) throws IOException {
        byte[] digits = new byte[bytes.limit() - 1];
        bytes.get(1, digits);
        return switch (bytes.get(0) >> 4) {
            case 0 -> "0";
            // JSON has no NaN and no infinities.
            case 1, 2, 3 -> "null";
            case 4 -> new BigInteger(digits).toString();
            case 5 -> new BigInteger(1, digits).toString();
            case 6 -> floating(bytes.getDouble(1));
            // The scale is last. Some writers put a precision before it.
            case 7 ->
                new BigDecimal(
                                new BigInteger(digits, 0, Integer.highestOneBit(digits.length)),
                                Byte.toUnsignedInt(digits[digits.length - 1]))
                        .toPlainString();
            default -> throw new IOException("number " + bytes.get(0));
        };
    }

    /** The shortest digits, with an exponent below 1e-5 and from 1e16 on. */
    private static String floating(double number) {
        String shortest = NumberOutput.toString(number, true);
        if (!shortest.contains("E")) {
            return shortest;
        }
        if (Math.abs(number) < 1e-5 || Math.abs(number) >= 1e16) {
            return shortest.replace(".0E", "E").replaceFirst("E(?!-)", "E+").replace('E', 'e');
        }
        BigDecimal plain = new BigDecimal(shortest).stripTrailingZeros();
        return plain.setScale(Math.max(1, plain.scale())).toPlainString();
    }
}
