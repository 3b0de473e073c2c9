package io.squire.regression.data;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/** A column whose value follows from the row's number, so that a test can tell what any row holds. */
public record Column(Field field, Values values) {
    /** Gives a Long, Double, String or float[], to suit the column; null for SQL NULL. */
    public interface Values {
        @Nullable
        Object at(long row);
    }

    public static Column bigint(String name, Values values) {
        return new Column(Field.notNullable(name, new ArrowType.Int(64, true)), values);
    }

    public static Column real(String name, Values values) {
        return new Column(Field.notNullable(name, new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE)), values);
    }

    public static Column text(String name, Values values) {
        return new Column(Field.notNullable(name, ArrowType.Utf8.INSTANCE), values);
    }

    /** Holds {@link #vectorAt}. */
    public static Column vector(String name, int dimension) {
        Field item = Field.nullable("item", new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE));
        FieldType list = FieldType.notNullable(new ArrowType.FixedSizeList(dimension));
        return new Column(new Field(name, list, List.of(item)), row -> vectorAt(row, dimension));
    }

    /** Uniform in [0, 1), and the same on every run. */
    public static float[] vectorAt(long row, int dimension) {
        SplittableRandom random = new SplittableRandom(row);
        float[] vector = new float[dimension];
        for (int i = 0; i < dimension; i++) {
            vector[i] = random.nextFloat();
        }
        return vector;
    }

    /** A text that does not compress, and is the same on every run. */
    public static String noise(long row, int length) {
        byte[] bytes = new byte[length * 3 / 4];
        new SplittableRandom(row).nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }

    public Column nullable() {
        return new Column(new Field(field.getName(), FieldType.nullable(field.getType()), field.getChildren()), values);
    }

    void set(FieldVector target, int index, long row) {
        Object value = values.at(row);
        if (value == null) {
            target.setNull(index);
        } else if (target instanceof BigIntVector numbers) {
            numbers.setSafe(index, ((Number) value).longValue());
        } else if (target instanceof Float8Vector numbers) {
            numbers.setSafe(index, ((Number) value).doubleValue());
        } else if (target instanceof VarCharVector texts) {
            texts.setSafe(index, ((String) value).getBytes(StandardCharsets.UTF_8));
        } else {
            FixedSizeListVector lists = (FixedSizeListVector) target;
            int next = lists.startNewValue(index);
            for (float element : (float[]) value) {
                ((Float4Vector) lists.getDataVector()).setSafe(next++, element);
            }
        }
    }
}
