package io.squire.common.arrow;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.jspecify.annotations.Nullable;

/**
 * Copies values into the vectors of a {@link Page}, whose types {@link ArrowTypes} has chosen. On the way it looks up
 * dictionaries, prints stored JSON, and widens what the engine gives in a narrower type.
 *
 * @param jsonText prints JSON that is stored as bytes
 */
public record ValueCopier(DictionaryProvider dictionaries, UnaryOperator<byte[]> jsonText) {
    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final int NANOS_PER_MICRO = 1000;

    /** For values that come from another page. */
    public static ValueCopier plain() {
        return new ValueCopier(new DictionaryProvider.MapDictionaryProvider(), UnaryOperator.identity());
    }

    /**
     * Returns about how many bytes the value takes. A target's rows must be set in ascending order.
     *
     * @param source null if a struct around the value is NULL
     */
    @CanIgnoreReturnValue
    public long copy(ValueVector target, int at, @Nullable ValueVector source, int index) {
        if (source == null || target instanceof NullVector || source.isNull(index)) {
            return Long.BYTES;
        }
        if (source instanceof BaseIntVector keys && source.getField().getDictionary() != null) {
            ValueVector values = dictionaries
                    .lookup(source.getField().getDictionary().getId())
                    .getVector();
            return copy(target, at, values, (int) keys.getValueAsLong(index));
        }
        if (target instanceof BaseFixedWidthVector fixed) {
            copyFixed(fixed, at, source, index);
            return 1L + fixed.getTypeWidth();
        }
        if (target instanceof VariableWidthFieldVector variable) {
            byte[] stored = ArrowValues.content(source, index);
            byte[] content = target instanceof VarCharVector && source instanceof LargeVarBinaryVector
                    ? jsonText.apply(stored)
                    : stored;
            variable.setSafe(at, content);
            return (long) Integer.BYTES + content.length;
        }
        if (target instanceof StructVector struct) {
            struct.setIndexDefined(at);
            long bytes = 1;
            for (int i = 0; i < struct.size(); i++) {
                bytes += copy(struct.getChildByOrdinal(i), at, ((StructVector) source).getChildByOrdinal(i), index);
            }
            return bytes;
        }
        Span from = Span.of(source, index);
        return Integer.BYTES + copyElements(Span.append(target, at, from.size()), from);
    }

    private long copyElements(Span to, Span from) {
        if (to.elements() instanceof Float4Vector floats
                && from.elements() instanceof Float4Vector source
                && (to.start() | from.start() | from.size()) % Byte.SIZE == 0) {
            // An embedding is copied whole, which needs its bits of validity to fill whole bytes.
            while (floats.getValueCapacity() < to.end()) {
                floats.reAlloc();
            }
            long width = Float.BYTES;
            floats.getDataBuffer()
                    .setBytes(width * to.start(), source.getDataBuffer(), width * from.start(), width * from.size());
            floats.getValidityBuffer()
                    .setBytes(
                            to.start() / Byte.SIZE,
                            source.getValidityBuffer(),
                            from.start() / Byte.SIZE,
                            from.size() / Byte.SIZE);
            return width * from.size();
        }
        long bytes = 0;
        for (int i = 0; i < from.size(); i++) {
            bytes += copy(to.elements(), to.start() + i, from.elements(), from.start() + i);
        }
        return bytes;
    }

    private static void copyFixed(BaseFixedWidthVector target, int at, ValueVector source, int index) {
        if (target instanceof DecimalVector decimals
                && !(source instanceof DecimalVector same && same.getScale() == decimals.getScale())) {
            decimals.setSafe(at, new BigDecimal(source.getObject(index).toString()).setScale(decimals.getScale()));
        } else if (target.getMinorType() == source.getMinorType()) {
            target.copyFromSafe(index, at, source);
        } else if (target instanceof FloatingPointVector floats) {
            // A bfloat16 is the upper half of a float.
            floats.setSafeWithPossibleTruncate(
                    at,
                    source instanceof FloatingPointVector numbers
                            ? numbers.getValueAsDouble(index)
                            : Float.intBitsToFloat(
                                    source.getDataBuffer().getShort((long) index * Short.BYTES) << Short.SIZE));
        } else if (target instanceof TimeStampVector micros) {
            Instant time = ArrowValues.instant(source, index);
            micros.setSafe(
                    at,
                    Math.addExact(
                            Math.multiplyExact(time.getEpochSecond(), MICROS_PER_SECOND),
                            time.getNano() / NANOS_PER_MICRO));
        } else {
            ((BaseIntVector) target).setWithPossibleTruncate(at, ArrowValues.integer(source, index));
        }
    }
}
