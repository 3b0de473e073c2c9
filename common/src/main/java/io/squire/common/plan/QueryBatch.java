package io.squire.common.plan;

import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;

/** What frontend and backend agree on about a search for several vectors at once. */
public final class QueryBatch {
    public static final int MAX_VECTORS = 1024;

    /** Tells for which of the vectors a row was found, counting from zero. */
    public static final String INDEX_COLUMN = "_query_index";

    private QueryBatch() {}

    /** The type of a highlight, and of a facet's values. */
    public static TField textColumn() {
        return new TField(-1, "text", true, TTypeKind.TEXT, "text", "utf8").setLogical_type("string");
    }

    /** The type of a column that any search adds to the table's. */
    public static TField addedColumn(int id, String name) {
        return name.equals(INDEX_COLUMN)
                ? new TField(id, name, true, TTypeKind.INT, "int", "int<32>").setLogical_type("int32")
                : new TField(id, name, true, TTypeKind.FLOAT, "float", "float32").setLogical_type("float");
    }
}
