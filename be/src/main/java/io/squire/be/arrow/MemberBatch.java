package io.squire.be.arrow;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.StructVector;

/** One batch of a column that was read by its path, with the structs that lead to it. */
public final class MemberBatch {
    private final List<ValueVector> levelsWithNulls = new ArrayList<>();
    private final ValueVector values;

    public MemberBatch(ValueVector column) {
        ValueVector level = column;
        for (; level instanceof StructVector struct; level = struct.getChildByOrdinal(0)) {
            levelsWithNulls.add(level);
        }
        levelsWithNulls.add(level);
        levelsWithNulls.removeIf(each -> each.getNullCount() == 0);
        values = level;
    }

    public ValueVector values() {
        return values;
    }

    /** A row's text, or those of its list, without NULLs. */
    public List<String> texts(int row) {
        if (isNull(row)) {
            return List.of();
        }
        Object value = values.getObject(row);
        return value instanceof List<?> list
                ? list.stream().filter(Objects::nonNull).map(Object::toString).toList()
                : List.of(value.toString());
    }

    public boolean isNull(int row) {
        for (int i = 0; i < levelsWithNulls.size(); i++) {
            if (levelsWithNulls.get(i).isNull(row)) {
                return true;
            }
        }
        return false;
    }
}
