package io.squire.common.index;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The index types that Squire builds. A constant's name is the {@code index_type} of a mutation request. */
public enum IndexKind {
    BTREE(ColumnRule.ORDERED),
    BITMAP(ColumnRule.DISCRETE),
    IVF_PQ(
            ColumnRule.VECTOR,
            IndexProperty.METRIC,
            IndexProperty.NUM_PARTITIONS,
            IndexProperty.NUM_SUB_VECTORS,
            IndexProperty.NUM_BITS);

    private final ColumnRule columns;

    @SuppressWarnings("ImmutableEnumChecker") // Properties hold only pure functions.
    private final ImmutableList<IndexProperty<?>> properties;

    IndexKind(ColumnRule columns, IndexProperty<?>... properties) {
        this.columns = columns;
        this.properties = ImmutableList.copyOf(properties);
    }

    /** Ignores case and underscores, so that Lance's spellings match too. */
    public static Optional<IndexKind> named(String name) {
        String plain = name.strip().replace("_", "");
        return Stream.of(values())
                .filter(kind -> kind.name().replace("_", "").equalsIgnoreCase(plain))
                .findFirst();
    }

    public boolean isVector() {
        return columns == ColumnRule.VECTOR;
    }

    public List<IndexProperty<?>> properties() {
        return properties;
    }

    /** Throws {@link InvalidIndexException} unless this type can index the column. */
    public void checkColumn(FieldPath column) {
        if (!columns.accepts(column.leaf())) {
            throw new InvalidIndexException("%s cannot index column %s of type %s; it needs %s"
                    .formatted(this, column.dotted(), column.leaf().getSql_type(), columns.needs()));
        }
    }
}
