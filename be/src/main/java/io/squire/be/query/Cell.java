package io.squire.be.query;

import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;

/** One value in an Arrow vector, with the type that DESC shows for it. */
record Cell(TField type, ValueVector vector, int index, DictionaryProvider dictionaries) {
    /** The value that a dictionary's key stands for; any other cell as it is. */
    Cell decoded() {
        DictionaryEncoding encoding = vector.getField().getDictionary();
        return encoding == null || vector.isNull(index)
                ? this
                : new Cell(
                        type,
                        dictionaries.lookup(encoding.getId()).getVector(),
                        (int) ((BaseIntVector) vector).getValueAsLong(index),
                        dictionaries);
    }

    boolean isNull() {
        return type.getKind() == TTypeKind.NULL_TYPE || vector.isNull(index);
    }

    /** @param child the position among the type's children */
    Cell inner(int child, ValueVector values, int at) {
        return new Cell(type.getChildren().get(child), values, at, dictionaries).decoded();
    }
}
