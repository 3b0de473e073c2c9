package io.squire.be.upkeep;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import io.squire.be.lance.IndexDetails;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.segment.SegmentFormat;
import io.squire.be.segment.SegmentFormats;
import io.squire.be.text.TextSettings;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import java.util.HashMap;
import java.util.Map;

/** The properties that would build an existing index again, as far as the dataset records them. */
final class StoredProperties {
    private static final ImmutableList<IndexProperty<?>> ONLY_FOR_NGRAMS =
            ImmutableList.of(IndexProperty.MIN_NGRAM_LENGTH, IndexProperty.MAX_NGRAM_LENGTH, IndexProperty.PREFIX_ONLY);

    private static final String UNLIMITED_TOKENS = "65535";

    private StoredProperties() {}

    /** Unchecked: another program may have used values that Squire does not take. */
    static Map<String, String> of(IndexKind kind, IndexDetails details, IndexEntry segment, SegmentFormat format) {
        if (kind == IndexKind.INVERTED) {
            return text(SegmentFormats.tokenizer(segment, format));
        }
        Map<String, String> properties = new HashMap<>(IndexSpec.shownProperties(kind, details.entry(segment.name())));
        if (format instanceof SegmentFormat.Vector vector) {
            properties.put(IndexProperty.NUM_PARTITIONS.key(), Integer.toString(vector.partitions()));
        }
        return properties;
    }

    private static Map<String, String> text(JsonNode tokenizer) {
        Map<String, String> properties = new HashMap<>();
        properties.put(IndexProperty.MAX_TOKEN_LENGTH.key(), UNLIMITED_TOKENS);
        TextSettings.statedStopWords(tokenizer)
                .ifPresent(words -> properties.put(IndexProperty.CUSTOM_STOP_WORDS.key(), words));
        boolean ngrams = new TextSettings(tokenizer).cutsNgrams();
        for (IndexProperty<?> property : IndexKind.INVERTED.properties()) {
            JsonNode value = tokenizer.path(property.key());
            if (value.isValueNode() && !value.isNull() && (ngrams || !ONLY_FOR_NGRAMS.contains(property))) {
                properties.put(property.key(), value.asText());
            }
        }
        return properties;
    }
}
