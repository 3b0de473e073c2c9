package io.squire.be.lance;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableSet;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.text.TextSettings;
import io.squire.common.index.IndexKind;
import io.squire.common.index.TextOptions;
import java.util.Optional;

/** The part of {@link IndexEligibility} that tells whose terms a segment of a text index holds. */
final class TextIndexEligibility {
    private static final ImmutableSet<String> TOKENIZERS = ImmutableSet.of("simple", "whitespace", "raw", "ngram");

    /** Lance 7 writes this format, and a later Lance keeps it when it adds rows to such a segment. */
    private static final int FORMAT_OF_LANCE_7 = 1;

    private final TextSettings settings;
    private final int format;
    private final boolean signed;
    private final boolean lastWrittenByLaterLance;

    TextIndexEligibility(IndexEntry segment, JsonNode stored) {
        settings = new TextSettings(stored);
        format = segment.message().getFormatVersion();
        signed = TextSettings.isSigned(stored);
        // Only a Lance with the later stemmers writes this key.
        lastWrittenByLaterLance = stored.has("block_size");
    }

    /** Whether some of its terms are not LanceDB's, and a build would mend that. */
    boolean isOutdated() {
        boolean earlier = !signed && (!lastWrittenByLaterLance || format <= FORMAT_OF_LANCE_7);
        // Squire 0.2.0 named its stop words. Its index is built again by its definition, which need not ask for stems.
        return earlier
                && format <= IndexKind.INVERTED.formatVersion()
                && otherSettings().isEmpty()
                && (!hasOtherStems() || (settings.stopWords().isPresent() && !lastWrittenByLaterLance));
    }

    /** Why Squire neither searches through it nor builds it again. */
    Optional<String> ineligibility() {
        boolean onlySquiresStems = signed && !lastWrittenByLaterLance;
        return otherSettings()
                .or(() -> Optional.of("Squire's stems of %s%s are not known to be those of its writer"
                                .formatted(settings.language(), settings.cutsNgrams() ? " n-grams" : ""))
                        .filter(reason -> hasOtherStems() && !onlySquiresStems));
    }

    private boolean hasOtherStems() {
        return settings.stem() && !TextOptions.stemsAsLanceDb(settings.language(), settings.tokenizer());
    }

    private Optional<String> otherSettings() {
        if (!TOKENIZERS.contains(settings.tokenizer())) {
            return Optional.of("Lance 7 lacks its tokenizer, " + settings.tokenizer());
        }
        if (settings.unsupported().isPresent()) {
            return Optional.of(IndexEligibility.LATER_FORMAT);
        }
        if (settings.dropsStopWordsThatLanceLacks()) {
            return Optional.of("Lance 7 and Squire lack its stop words of " + settings.language());
        }
        return signed || settings.canStateStopWords()
                ? Optional.empty()
                : Optional.of("its stop words cannot be written as custom_stop_words");
    }
}
