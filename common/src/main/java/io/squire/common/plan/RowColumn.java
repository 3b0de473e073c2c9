package io.squire.common.plan;

import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.Optional;
import java.util.stream.Stream;

/** Lance's system columns, which number the rows. No file holds them, and a backend works them out from the addresses. */
public enum RowColumn {
    /** The stable id if the table has those, and otherwise the address. */
    ID("_rowid", "with_row_id"),
    /** The fragment's id in the upper half, and the row's place in the fragment in the lower. */
    ADDRESS("_rowaddr", "with_row_address"),
    /** How many rows of the version come before it. Deleted ones do not count. */
    OFFSET("_rowoffset", "with_row_offset");

    private final String column;
    private final String key;

    RowColumn(String column, String key) {
        this.column = column;
        this.key = key;
    }

    /** Ignores case. */
    public static Optional<RowColumn> named(String name) {
        return Stream.of(values())
                .filter(kind -> kind.column.equalsIgnoreCase(name))
                .findFirst();
    }

    public String column() {
        return column;
    }

    /** The argument of a table or a search that adds it. */
    public String key() {
        return key;
    }

    public TField field(int id) {
        return new TField(id, column, true, TTypeKind.LARGEINT, "largeint", "uint<64>").setLogical_type("uint64");
    }
}
