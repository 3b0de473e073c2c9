package io.squire.common.index;

import static io.squire.common.index.IndexProperty.ASCII_FOLDING;
import static io.squire.common.index.IndexProperty.BASE_TOKENIZER;
import static io.squire.common.index.IndexProperty.CUSTOM_STOP_WORDS;
import static io.squire.common.index.IndexProperty.EF_CONSTRUCTION;
import static io.squire.common.index.IndexProperty.HNSW_M;
import static io.squire.common.index.IndexProperty.LANGUAGE;
import static io.squire.common.index.IndexProperty.LOWER_CASE;
import static io.squire.common.index.IndexProperty.MAX_ITERATIONS;
import static io.squire.common.index.IndexProperty.MAX_NGRAM_LENGTH;
import static io.squire.common.index.IndexProperty.MAX_TOKEN_LENGTH;
import static io.squire.common.index.IndexProperty.METRIC;
import static io.squire.common.index.IndexProperty.MIN_NGRAM_LENGTH;
import static io.squire.common.index.IndexProperty.NUMBER_OF_ITEMS;
import static io.squire.common.index.IndexProperty.NUM_BITS;
import static io.squire.common.index.IndexProperty.NUM_PARTITIONS;
import static io.squire.common.index.IndexProperty.NUM_SUB_VECTORS;
import static io.squire.common.index.IndexProperty.PREFIX_ONLY;
import static io.squire.common.index.IndexProperty.PROBABILITY;
import static io.squire.common.index.IndexProperty.QUERY_TABLE;
import static io.squire.common.index.IndexProperty.REMOVE_STOP_WORDS;
import static io.squire.common.index.IndexProperty.ROWS_PER_ZONE;
import static io.squire.common.index.IndexProperty.SAMPLE_RATE;
import static io.squire.common.index.IndexProperty.STEM;
import static io.squire.common.index.IndexProperty.TRAINER;
import static io.squire.common.index.IndexProperty.WITH_POSITION;
import static io.squire.common.index.IndexProperty.ZONE_SIZE;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The index types that Squire builds. A constant's name is the {@code index_type} of a mutation request. */
public enum IndexKind {
    BTREE(ColumnRule.ORDERED, Segments.ONE_FOR_SAFETY, RowIds.ANY, Entries.REBUILT, 2, 0, ZONE_SIZE),
    BITMAP(ColumnRule.DISCRETE, Segments.ONE_FOR_SAFETY, RowIds.ANY, Entries.REBUILT, 2, 0),
    INVERTED(
            ColumnRule.TEXTS,
            Segments.ONE,
            RowIds.ANY,
            Entries.REUSED,
            Integer.MAX_VALUE,
            2,
            BASE_TOKENIZER,
            LANGUAGE,
            WITH_POSITION,
            LOWER_CASE,
            STEM,
            REMOVE_STOP_WORDS,
            CUSTOM_STOP_WORDS,
            ASCII_FOLDING,
            MAX_TOKEN_LENGTH,
            MIN_NGRAM_LENGTH,
            MAX_NGRAM_LENGTH,
            PREFIX_ONLY),
    LABEL_LIST(ColumnRule.LABELS, Segments.ONE_FOR_SAFETY, RowIds.ANY, Entries.REBUILT, 1, 1),
    NGRAM(ColumnRule.TEXT, Segments.ONE, RowIds.ANY, Entries.REBUILT, 1, 0),
    ZONEMAP(ColumnRule.PLAIN, Segments.MANY, RowIds.ADDRESSES, Entries.REBUILT, 2, 0, ROWS_PER_ZONE),
    BLOOM_FILTER(ColumnRule.PLAIN, Segments.ONE, RowIds.ADDRESSES, Entries.REBUILT, 1, 0, NUMBER_OF_ITEMS, PROBABILITY),
    IVF_FLAT(ColumnRule.VECTOR, Segments.MANY, RowIds.ANY, Entries.REBUILT, Integer.MAX_VALUE, 1),
    IVF_SQ(ColumnRule.VECTOR, Segments.ONE, RowIds.ANY, Entries.REBUILT, Integer.MAX_VALUE, 1, NUM_BITS),
    IVF_PQ(
            ColumnRule.VECTOR,
            Segments.MANY,
            RowIds.ANY,
            Entries.REUSED,
            Integer.MAX_VALUE,
            1,
            NUM_SUB_VECTORS,
            NUM_BITS),
    IVF_RQ(ColumnRule.VECTOR, Segments.ONE, RowIds.ANY, Entries.REBUILT, Integer.MAX_VALUE, 2, NUM_BITS),
    IVF_HNSW_SQ(
            ColumnRule.VECTOR,
            Segments.ONE,
            RowIds.ANY,
            Entries.REBUILT,
            Integer.MAX_VALUE,
            1,
            NUM_BITS,
            HNSW_M,
            EF_CONSTRUCTION),
    IVF_HNSW_PQ(
            ColumnRule.VECTOR,
            Segments.ONE,
            RowIds.ANY,
            Entries.REBUILT,
            Integer.MAX_VALUE,
            1,
            NUM_SUB_VECTORS,
            NUM_BITS,
            HNSW_M,
            EF_CONSTRUCTION);

    /** How many segments an index may have. */
    public enum Segments {
        /** It stays as good in several, also after another program has merged them. So it is spread and extended. */
        MANY,
        /** Lance cannot build a matching part, or another program's merge would ruin it. */
        ONE,
        /**
         * Readers take its entries for the answer. A later Lance's {@code optimize} rewrites only the last segment, and an
         * updated row would still be found, and deleted, by its old value in another.
         */
        ONE_FOR_SAFETY
    }

    /** The row ids that Lance 7 reads it rightly under. */
    public enum RowIds {
        ANY,
        /** It finds rows by address, which Lance 7 takes for the stable id. */
        ADDRESSES
    }

    /** What a new segment does with the entries of those that it replaces. */
    public enum Entries {
        /** Squire writes the files itself, so it can keep the entries and read only the other rows. */
        REUSED,
        REBUILT
    }

    private static final ImmutableMap<String, IndexKind> BY_PLAIN_NAME =
            Maps.uniqueIndex(List.of(values()), kind -> plain(kind.name()));

    private final ColumnRule columns;
    private final Segments segments;
    private final RowIds rowIds;
    private final Entries entries;
    private final int depth;
    private final int formatVersion;

    @SuppressWarnings("ImmutableEnumChecker") // Properties hold only pure functions.
    private final ImmutableList<IndexProperty<?>> properties;

    /**
     * @param depth the longest column path that Lance's planner matches with this type
     * @param formatVersion the last version of its files that the tests have proven
     */
    IndexKind(
            ColumnRule columns,
            Segments segments,
            RowIds rowIds,
            Entries entries,
            int depth,
            int formatVersion,
            IndexProperty<?>... properties) {
        this.segments = segments;
        this.rowIds = rowIds;
        this.entries = entries;
        this.depth = depth;
        this.formatVersion = formatVersion;
        this.columns = columns;
        List<IndexProperty<?>> shared = columns == ColumnRule.VECTOR
                ? List.of(METRIC, NUM_PARTITIONS, TRAINER, MAX_ITERATIONS, SAMPLE_RATE, QUERY_TABLE)
                : List.of();
        this.properties = ImmutableList.<IndexProperty<?>>builder()
                .addAll(shared)
                .add(properties)
                .build();
    }

    /** Ignores case and underscores, so that Lance's spellings match too. */
    public static Optional<IndexKind> named(String name) {
        return Optional.ofNullable(BY_PLAIN_NAME.get(plain(name)));
    }

    private static String plain(String name) {
        return name.strip().replace("_", "").toUpperCase(Locale.ROOT);
    }

    public boolean isVector() {
        return columns == ColumnRule.VECTOR;
    }

    /** Whether it finds candidates that Lance then tests. In the oldest file format, LanceDB panics when it counts by such an index. */
    public boolean isInexact() {
        return this == NGRAM || this == ZONEMAP || this == BLOOM_FILTER;
    }

    public Segments segments() {
        return segments;
    }

    public boolean reusesEntries() {
        return entries == Entries.REUSED;
    }

    public RowIds rowIds() {
        return rowIds;
    }

    public int formatVersion() {
        return formatVersion;
    }

    public List<IndexProperty<?>> properties() {
        return properties;
    }

    /** Throws {@link InvalidIndexException} unless this type can index the column. */
    public void checkColumn(FieldPath column) {
        if (rules().stream().noneMatch(rule -> rule.accepts(column.leaf()))) {
            throw new InvalidIndexException(
                    "%s cannot index column %s of type %s; it needs %s. Choose %s, or copy its values to such a column"
                            .formatted(
                                    this,
                                    column.dotted(),
                                    ColumnRule.typeOf(column.leaf()),
                                    rules().stream().map(ColumnRule::needs).collect(Collectors.joining(", or ")),
                                    isVector()
                                                    && IVF_FLAT.rules().stream()
                                                            .anyMatch(rule -> rule.accepts(column.leaf()))
                                            ? IVF_FLAT
                                            : "another type of index"));
        }
        if (column.fields().size() > depth) {
            throw new InvalidIndexException(
                    "Lance would never use a %s index on %s, which is too deep in a struct; copy it to a column of its own"
                            .formatted(this, column.dotted()));
        }
    }

    /** The further columns are those on which the tests have shown Lance 7 to build the type rightly. */
    private List<ColumnRule> rules() {
        return switch (this) {
            case IVF_FLAT -> List.of(columns, ColumnRule.BITS, ColumnRule.VECTORS);
            case IVF_PQ -> List.of(columns, ColumnRule.VECTORS);
            default -> List.of(columns);
        };
    }

    /** The type of an index without USING. Where none can index the column, one that will say so. */
    public static IndexKind usualFor(FieldPath column) {
        return Stream.of(IVF_PQ, INVERTED, BTREE, BITMAP, LABEL_LIST)
                .filter(kind -> kind.takes(column))
                .findFirst()
                .orElse(BTREE);
    }

    /** Whether the column is of the type that this kind is mainly for. */
    public boolean takes(FieldPath column) {
        return columns.accepts(column.leaf());
    }
}
