package io.squire.be.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import io.squire.be.lance.Jsonb;
import io.squire.common.arrow.ArrowValues;
import io.squire.common.arrow.Span;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Reads Arrow values as plain Java ones: Boolean, Long, BigDecimal, Float, Double, String, byte[], those of java.time,
 * a List for a list or a map's entries, and a Map for a struct.
 */
record ValueReader(DictionaryProvider dictionaries) {

    @Nullable
    Object read(ValueVector vector, int index) {
        if (vector.isNull(index)) {
            return null;
        }
        Field field = vector.getField();
        if (field.getDictionary() != null) {
            ValueVector values =
                    dictionaries.lookup(field.getDictionary().getId()).getVector();
            long key = ((BaseIntVector) vector).getValueAsLong(index);
            if (key < 0 || key >= values.getValueCount()) {
                throw new Misfit("its dictionary lacks it");
            }
            return read(values, (int) key);
        }
        return switch (field.getType().getTypeID()) {
            case Bool, Decimal -> vector.getObject(index);
            case Int ->
                vector instanceof UInt8Vector unsigned
                        ? new BigDecimal(unsigned.getObjectNoOverflow(index))
                        : (Object) ((BaseIntVector) vector).getValueAsLong(index);
            case FloatingPoint ->
                vector instanceof Float8Vector doubles
                        ? (Object) doubles.get(index)
                        : (Object) (float) ((FloatingPointVector) vector).getValueAsDouble(index);
            case Utf8, LargeUtf8, Utf8View -> new String(ArrowValues.content(vector, index), UTF_8);
            case Binary, LargeBinary, BinaryView, FixedSizeBinary ->
                JsonColumns.isStored(field)
                        ? new String(Jsonb.text(ArrowValues.content(vector, index)), UTF_8)
                        : ArrowValues.content(vector, index);
            case Date -> LocalDate.ofInstant(ArrowValues.instant(vector, index), ZoneOffset.UTC);
            case Time -> LocalTime.ofInstant(ArrowValues.instant(vector, index), ZoneOffset.UTC);
            case Timestamp ->
                ((ArrowType.Timestamp) field.getType()).getTimezone() == null
                        ? LocalDateTime.ofInstant(ArrowValues.instant(vector, index), ZoneOffset.UTC)
                        : ArrowValues.instant(vector, index);
            case Duration -> ((DurationVector) vector).getObject(index);
            case List, LargeList, FixedSizeList, Map -> {
                Span span = Span.of(vector, index);
                List<@Nullable Object> elements = new ArrayList<>(span.size());
                for (int at = span.start(); at < span.end(); at++) {
                    elements.add(read(span.elements(), at));
                }
                yield elements;
            }
            case Struct -> {
                Map<String, @Nullable Object> members = new LinkedHashMap<>();
                ((StructVector) vector)
                        .getChildrenFromFields()
                        .forEach(member -> members.put(member.getName(), read(member, index)));
                yield members;
            }
            default ->
                throw new Misfit("Squire does not read values of Arrow's type "
                        + field.getType().getTypeID());
        };
    }
}
