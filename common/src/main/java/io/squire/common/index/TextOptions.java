package io.squire.common.index;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import java.util.List;

/** Chooses and checks the tokenizer options of an INVERTED index. */
public final class TextOptions {
    public static final ImmutableList<String> LANGUAGES = ImmutableList.of(
            "Arabic",
            "Danish",
            "Dutch",
            "English",
            "Finnish",
            "French",
            "German",
            "Greek",
            "Hungarian",
            "Italian",
            "Norwegian",
            "Portuguese",
            "Romanian",
            "Russian",
            "Spanish",
            "Swedish",
            "Tamil",
            "Turkish");

    private static final ImmutableSet<String> STEMMED_AS_IN_LANCEDB = ImmutableSet.of(
            "Arabic",
            "Danish",
            "English",
            "French",
            "German",
            "Hungarian",
            "Norwegian",
            "Portuguese",
            "Romanian",
            "Russian",
            "Spanish",
            "Swedish",
            "Tamil");

    /** Their stems differ only in words with an apostrophe, at which the simple tokenizer cuts. */
    private static final ImmutableSet<String> SO_WITHOUT_APOSTROPHES = ImmutableSet.of("Italian", "Turkish");

    private static final int NGRAM_LENGTH = 3;

    /** Lance counts bytes, and this holds forty letters of any script. */
    public static final int WORD_BYTES = 161;

    public static final int MAX_QUERY_CHARS = 16_384;

    /** The most typos that a search allows in a word. With more, nearly every word would match. */
    public static final int MAX_TYPOS = 8;

    private TextOptions() {}

    /** Whether the tests have shown that Squire writes the stems that LanceDB looks up. */
    public static boolean stemsAsLanceDb(String language, String tokenizer) {
        return !tokenizer.equals("ngram")
                && (STEMMED_AS_IN_LANCEDB.contains(language)
                        || (tokenizer.equals("simple") && SO_WITHOUT_APOSTROPHES.contains(language)));
    }

    /** States the defaults, so that an index does not depend on those of a Lance release. */
    static IndexSpec resolve(IndexSpec stated) {
        IndexSpec spec = stated.withDefault(IndexProperty.BASE_TOKENIZER, "simple")
                .withDefault(IndexProperty.LANGUAGE, "English")
                .withDefault(IndexProperty.WITH_POSITION, false)
                .withDefault(IndexProperty.LOWER_CASE, true)
                .withDefault(IndexProperty.ASCII_FOLDING, true);
        String tokenizer = spec.get(IndexProperty.BASE_TOKENIZER);
        // Stemming or dropping a piece of a word, or a whole value, would only lose matches.
        boolean words = tokenizer.equals("simple") || tokenizer.equals("whitespace");
        spec = spec.withDefault(
                        IndexProperty.STEM, words && stemsAsLanceDb(spec.get(IndexProperty.LANGUAGE), tokenizer))
                .withDefault(
                        IndexProperty.REMOVE_STOP_WORDS,
                        words || stated.find(IndexProperty.CUSTOM_STOP_WORDS).isPresent())
                .withDefault(IndexProperty.MAX_TOKEN_LENGTH, words ? WORD_BYTES : 65_535);
        if (stated.find(IndexProperty.CUSTOM_STOP_WORDS).isPresent() && !spec.get(IndexProperty.REMOVE_STOP_WORDS)) {
            throw new InvalidIndexException(
                    "custom_stop_words has no effect while remove_stop_words is false; remove one of them");
        }
        if (tokenizer.equals("ngram")) {
            return resolveNgram(spec);
        }
        for (IndexProperty<?> property :
                List.of(IndexProperty.MIN_NGRAM_LENGTH, IndexProperty.MAX_NGRAM_LENGTH, IndexProperty.PREFIX_ONLY)) {
            if (stated.find(property).isPresent()) {
                throw new InvalidIndexException("Property '" + property.key() + "' needs \"base_tokenizer\"=\"ngram\"");
            }
        }
        return spec;
    }

    private static IndexSpec resolveNgram(IndexSpec stated) {
        int min = stated.find(IndexProperty.MIN_NGRAM_LENGTH)
                .orElse(Math.min(
                        NGRAM_LENGTH,
                        stated.find(IndexProperty.MAX_NGRAM_LENGTH).orElse(NGRAM_LENGTH)));
        IndexSpec spec = stated.withDefault(IndexProperty.MIN_NGRAM_LENGTH, min)
                .withDefault(IndexProperty.MAX_NGRAM_LENGTH, Math.max(min, NGRAM_LENGTH));
        if (spec.get(IndexProperty.MAX_NGRAM_LENGTH) < min) {
            throw new InvalidIndexException("max_ngram_length must be at least min_ngram_length");
        }
        return spec;
    }
}
