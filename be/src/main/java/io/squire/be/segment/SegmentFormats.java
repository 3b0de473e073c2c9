package io.squire.be.segment;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableMap;
import io.squire.be.error.BackendException;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.manifest.Manifest;
import io.squire.be.proto.TextDetailsPb;
import io.squire.be.storage.Storage;
import io.squire.common.index.IndexKind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Reads what segments are from their files, and remembers it for a while. Thread-safe. */
public final class SegmentFormats {
    private static final int MAX_REMEMBERED = 20_000;

    private static final ImmutableMap<String, String> ESSENTIAL_FILE = ImmutableMap.of(
            "BTree", "page_lookup.lance",
            "Bitmap", "bitmap_page_lookup.lance",
            "LabelList", "bitmap_page_lookup.lance",
            "Vector", "index.idx");

    private final InstantSource clock;
    private final Cache<Key, Reading> readings =
            CacheBuilder.newBuilder().maximumSize(MAX_REMEMBERED).build();

    /** That takes a read of the whole file. */
    private final Cache<Key, Boolean> hidingRows =
            CacheBuilder.newBuilder().maximumSize(MAX_REMEMBERED).build();

    private record Key(String dataset, String uuid) {}

    private record Reading(SegmentFormat format, Map<String, Long> sizes, Instant time) {}

    public SegmentFormats(InstantSource clock) {
        this.clock = clock;
    }

    /** The dataset that holds a segment's files. */
    public static Optional<Storage> home(Storage dataset, Manifest manifest, IndexEntry segment) {
        try {
            return !segment.message().hasBase()
                    ? Optional.of(dataset)
                    : manifest.base(segment.message().getBase()).map(dataset::base);
        } catch (BackendException inAnotherStore) {
            return Optional.empty();
        }
    }

    /** A text index's settings in Lance's spelling. Without its files the manifest has them, all but the stop words. */
    public static JsonNode tokenizer(IndexEntry segment, SegmentFormat format) {
        if (format instanceof SegmentFormat.Text text) {
            return text.tokenizer();
        }
        TextDetailsPb details = segment.details(TextDetailsPb.parser());
        ObjectNode settings = JsonNodeFactory.instance.objectNode();
        if (!details.getTokenizer().isEmpty()) {
            settings.put("base_tokenizer", details.getTokenizer())
                    .put("language", details.getLanguage().replace("\"", ""))
                    .put("with_position", details.getWithPosition())
                    .put("max_token_length", details.getMaxTokenLength() > 0 ? details.getMaxTokenLength() : 65_535)
                    .put("lower_case", details.getLowerCase())
                    .put("stem", details.getStem())
                    .put("remove_stop_words", details.getRemoveStopWords())
                    .put("ascii_folding", details.getAsciiFolding())
                    .put("min_ngram_length", details.getMinNgramLength())
                    .put("max_ngram_length", details.getMaxNgramLength())
                    .put("prefix_only", details.getPrefixOnly());
        }
        return settings;
    }

    /**
     * Reads what a segment's files say of it.
     *
     * @param maxAge of an earlier look that may stand in; with zero, every file is looked into
     */
    public SegmentFormat of(Storage dataset, Manifest manifest, IndexEntry segment, Duration maxAge)
            throws IOException {
        Key key = new Key(dataset.uri(), segment.uuid());
        Instant now = clock.instant();
        Reading earlier = maxAge.isZero() ? null : readings.getIfPresent(key);
        if (earlier != null && now.isBefore(earlier.time().plus(maxAge))) {
            return earlier.format();
        }
        Optional<Storage> home = home(dataset, manifest, segment);
        if (home.isEmpty()) {
            return new SegmentFormat.Unknown();
        }
        SegmentFiles files = new SegmentFiles(home.get(), segment.uuid());
        // A look in passing costs one listing, which matters on an object store.
        boolean unchanged = earlier != null
                && earlier.sizes().equals(files.sizes())
                && !(earlier.format() instanceof SegmentFormat.Broken);
        SegmentFormat format = earlier != null && unchanged ? earlier.format() : read(segment, files);
        if (format.equals(new SegmentFormat.Scalar(IndexKind.LABEL_LIST)) && hidesRows(key, files)) {
            format = new SegmentFormat.Broken(
                    "it still has NULL for a list that was updated, so no program finds that row through it");
        }
        readings.put(key, new Reading(format, files.sizes(), now));
        return format;
    }

    private boolean hidesRows(Key key, SegmentFiles files) {
        Boolean known = hidingRows.getIfPresent(key);
        try {
            known = known != null ? known : RowSets.hidesRows(files);
        } catch (IOException | RuntimeException e) {
            // A query that cannot read it either scans.
            return false;
        }
        hidingRows.put(key, known);
        return known;
    }

    private static SegmentFormat read(IndexEntry segment, SegmentFiles files) throws IOException {
        Optional<String> damage = damage(segment, files);
        if (damage.isPresent()) {
            return new SegmentFormat.Broken(damage.get());
        }
        try {
            if (files.sizes().containsKey("index.idx")) {
                JsonNode description = files.description();
                Optional<IndexKind> kind =
                        IndexKind.named(description.path("type").asText());
                return kind.isEmpty()
                        ? new SegmentFormat.Unknown()
                        : new SegmentFormat.Vector(
                                kind.get(),
                                description.path("distance_type").asText().toLowerCase(Locale.ROOT),
                                files.partitions(),
                                files.quantiser());
            }
            Optional<IndexKind> kind = IndexKind.named(segment.type());
            if (kind.isEmpty()) {
                return new SegmentFormat.Unknown();
            }
            return kind.get() == IndexKind.INVERTED
                    ? new SegmentFormat.Text(files.tokenizer())
                    : new SegmentFormat.Scalar(kind.get());
        } catch (UnknownFormatException | JsonProcessingException | UncheckedIOException e) {
            return new SegmentFormat.Unknown();
        }
    }

    private static Optional<String> damage(IndexEntry segment, SegmentFiles files) throws IOException {
        // An index that was declared and never filled has no files.
        if (files.sizes().isEmpty()) {
            return Optional.of("its files are missing")
                    .filter(reason -> !segment.fragments().isEmpty());
        }
        Map<String, Long> expected = new TreeMap<>(files.sizes());
        expected.putAll(segment.files());
        Optional.ofNullable(ESSENTIAL_FILE.get(segment.type())).ifPresent(name -> expected.putIfAbsent(name, 0L));
        for (Map.Entry<String, Long> file : expected.entrySet()) {
            String name = file.getKey();
            if (name.contains("/") || !(name.endsWith(".lance") || name.endsWith(".idx"))) {
                continue;
            }
            if (!files.sizes().containsKey(name)) {
                return Optional.of("its file " + name + " is missing");
            }
            if (!file.getValue().equals(files.sizes().get(name)) || !files.isWhole(name)) {
                return Optional.of("its file " + name + " is cut short or overwritten");
            }
        }
        return Optional.empty();
    }
}
