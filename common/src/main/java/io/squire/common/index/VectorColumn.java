package io.squire.common.index;

import com.google.common.collect.ImmutableSet;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;

/**
 * A column that can be searched by distance.
 *
 * @param element the native type of a vector's numbers
 * @param multiple whether a row holds a list of vectors
 */
public record VectorColumn(FieldPath path, String element, int dimension, boolean multiple) {
    public static final int MAX_QUERY_VECTORS = 128;

    private static final ImmutableSet<String> FLOATS = ImmutableSet.of("float16", "float32", "float64");
    private static final String SIGNED = "int<8>";
    private static final String UNSIGNED = "uint<8>";

    /** Throws {@link InvalidIndexException} unless the column can be searched with the metric. */
    public static VectorColumn of(FieldPath path, String metric) {
        TField field = path.leaf();
        boolean multiple = field.getKind() == TTypeKind.ARRAY && !field.isSetDimension();
        TField vector = multiple ? field.getChildren().get(0) : field;
        String element = vector.isSetDimension() ? vector.getChildren().get(0).getNative_type() : "";
        boolean bytes = element.equals(SIGNED) || element.equals(UNSIGNED);
        if (!FLOATS.contains(element) && (multiple || !bytes)) {
            throw new InvalidIndexException(path.dotted() + " is " + field.getSql_type()
                    + " and cannot be searched; it must be a fixed-size list of floats, int8 or uint8,"
                    + " or a list of fixed-size lists of floats");
        }
        if (element.equals(UNSIGNED) != metric.equalsIgnoreCase("hamming")) {
            throw new InvalidIndexException("the metric hamming is for vectors of uint8, which take no other; "
                    + path.dotted() + " holds " + element);
        }
        return new VectorColumn(path, element, vector.getDimension(), multiple);
    }

    /** That of a column's vectors, be it one or several in a row. Zero if it holds none. */
    public static int dimensionOf(FieldPath column) {
        TField field = column.leaf();
        return field.getKind() == TTypeKind.ARRAY && !field.isSetDimension()
                ? field.getChildren().get(0).getDimension()
                : field.getDimension();
    }

    /** Whether each row holds one vector of floats. Squire searches and tunes the indexes of no other column. */
    public static boolean isPlain(FieldPath column) {
        return ColumnRule.VECTOR.accepts(column.leaf());
    }

    /** Whether its vectors are of uint8, whose only metric is hamming. */
    public static boolean holdsBits(FieldPath column) {
        return ColumnRule.BITS.accepts(column.leaf());
    }

    public boolean holdsFloats() {
        return FLOATS.contains(element);
    }

    public boolean holdsSignedBytes() {
        return element.equals(SIGNED);
    }
}
