package io.squire.common.index;

import com.google.common.primitives.Doubles;
import io.squire.common.config.ValueType;
import java.util.Optional;

/** One key of an index's PROPERTIES clause. */
public record IndexProperty<T>(String key, ValueType<T> type) {
    public static final IndexProperty<String> METRIC =
            new IndexProperty<>("metric", ValueType.oneOf("l2", "cosine", "dot", "hamming"));
    public static final IndexProperty<Integer> NUM_PARTITIONS =
            new IndexProperty<>("num_partitions", ValueType.positive());
    public static final IndexProperty<Integer> NUM_SUB_VECTORS =
            new IndexProperty<>("num_sub_vectors", ValueType.positive());
    /** Which values a type takes is for {@link VectorSizing} to say. */
    public static final IndexProperty<Integer> NUM_BITS = new IndexProperty<>("num_bits", ValueType.integer(1, 8));

    public static final IndexProperty<String> TRAINER =
            new IndexProperty<>("trainer", ValueType.oneOf("squire", "lance"));
    public static final IndexProperty<Integer> MAX_ITERATIONS =
            new IndexProperty<>("max_iterations", ValueType.integer(1, 1000));
    public static final IndexProperty<Integer> SAMPLE_RATE =
            new IndexProperty<>("sample_rate", ValueType.integer(1, 4096));
    public static final IndexProperty<String> QUERY_TABLE = new IndexProperty<>(
            "query_table",
            new ValueType<>(
                    "the name of a table in the same database",
                    text -> Optional.of(text).filter(name -> name.matches("[^./\\x00][^/\\x00]{0,248}"))));
    public static final IndexProperty<Integer> HNSW_M = new IndexProperty<>("m", ValueType.integer(4, 256));
    public static final IndexProperty<Integer> EF_CONSTRUCTION =
            new IndexProperty<>("ef_construction", ValueType.integer(4, 10_000));

    public static final IndexProperty<Integer> ZONE_SIZE =
            new IndexProperty<>("zone_size", ValueType.integer(16, 1 << 24));
    public static final IndexProperty<Integer> ROWS_PER_ZONE =
            new IndexProperty<>("rows_per_zone", ValueType.integer(1, 1 << 24));
    public static final IndexProperty<Integer> NUMBER_OF_ITEMS =
            new IndexProperty<>("number_of_items", ValueType.integer(16, 1 << 24));
    public static final IndexProperty<Double> PROBABILITY = new IndexProperty<>(
            "probability",
            new ValueType<>(
                    "a number from 0.000001 to 0.5",
                    text -> Optional.ofNullable(Doubles.tryParse(text))
                            .filter(share -> share >= 1e-6 && share <= 0.5)));

    public static final IndexProperty<String> BASE_TOKENIZER =
            new IndexProperty<>("base_tokenizer", ValueType.oneOf("simple", "whitespace", "raw", "ngram"));
    public static final IndexProperty<String> LANGUAGE =
            new IndexProperty<>("language", ValueType.oneOf(TextOptions.LANGUAGES.toArray(String[]::new)));
    public static final IndexProperty<Boolean> WITH_POSITION = flag("with_position");
    public static final IndexProperty<Boolean> LOWER_CASE = flag("lower_case");
    public static final IndexProperty<Boolean> STEM = flag("stem");
    public static final IndexProperty<Boolean> REMOVE_STOP_WORDS = flag("remove_stop_words");
    public static final IndexProperty<Boolean> ASCII_FOLDING = flag("ascii_folding");
    public static final IndexProperty<Boolean> PREFIX_ONLY = flag("prefix_only");
    public static final IndexProperty<Integer> MAX_TOKEN_LENGTH =
            new IndexProperty<>("max_token_length", ValueType.integer(1, 65_535));
    public static final IndexProperty<Integer> MIN_NGRAM_LENGTH =
            new IndexProperty<>("min_ngram_length", ValueType.integer(1, 64));
    public static final IndexProperty<Integer> MAX_NGRAM_LENGTH =
            new IndexProperty<>("max_ngram_length", ValueType.integer(1, 64));
    public static final IndexProperty<String> CUSTOM_STOP_WORDS = new IndexProperty<>(
            "custom_stop_words",
            new ValueType<>(
                    "words separated by commas, in at most 8192 characters",
                    text -> Optional.of(text).filter(words -> !words.isEmpty() && words.length() <= 8192)));

    private static IndexProperty<Boolean> flag(String key) {
        return new IndexProperty<>(key, ValueType.bool());
    }

    T parse(String text) {
        return type.parse(text)
                .orElseThrow(() -> new InvalidIndexException(
                        "Property '" + key + "' must be " + type.expected() + ", but is '" + text + "'"));
    }
}
