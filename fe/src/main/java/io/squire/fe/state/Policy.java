package io.squire.fe.state;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Doubles;
import io.squire.common.Spelling;
import io.squire.common.config.TypedProperties;
import io.squire.common.index.IndexKind;
import io.squire.common.index.InvalidIndexException;
import java.time.Duration;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What Squire is asked to uphold for an index. Problems throw {@link InvalidIndexException}. */
public record Policy(@Nullable Long maxLagSeconds, @Nullable Double targetRecall) {
    public static final Policy NONE = new Policy(null, null);
    /** What a vector index is tuned for without a target_recall. */
    public static final double DEFAULT_RECALL = 0.95;

    public static final String MAX_LAG = "max_lag";
    public static final String TARGET_RECALL = "target_recall";
    public static final ImmutableList<String> KEYS = ImmutableList.of(MAX_LAG, TARGET_RECALL);

    private static final Pattern DURATION = Pattern.compile("(\\d{1,9})\\s*(s|m|h|d|)", Pattern.CASE_INSENSITIVE);
    private static final ImmutableMap<String, Long> SECONDS =
            ImmutableMap.of("", 1L, "s", 1L, "m", 60L, "h", 3600L, "d", 86_400L);
    private static final Duration LONGEST_LAG = Duration.ofDays(30);
    private static final double LEAST_RECALL = 0.5;

    /** A sample of some hundred queries cannot prove more. */
    private static final double MOST_RECALL = 0.999;

    /** This policy with properties as a user typed them. An empty value clears its property. */
    public Policy with(Collection<Map.Entry<String, String>> properties, IndexKind kind) {
        Long lag = maxLagSeconds;
        Double recall = targetRecall;
        for (Map.Entry<String, String> property :
                TypedProperties.byKey(properties, InvalidIndexException::new).entrySet()) {
            String key = property.getKey();
            String value = property.getValue().strip();
            switch (key) {
                case MAX_LAG -> lag = value.isEmpty() ? null : (Long) parseLag(value);
                case TARGET_RECALL -> recall = value.isEmpty() ? null : (Double) parseRecall(value, kind);
                default ->
                    throw new InvalidIndexException(
                            "Only max_lag and target_recall can be altered; for '%s' use CREATE OR REPLACE INDEX%s"
                                    .formatted(key, Spelling.suggestion(key, KEYS)));
            }
        }
        return new Policy(lag, recall);
    }

    /** The recall@10 that searches of a vector index are meant to reach. */
    public double recall() {
        return Objects.requireNonNullElse(targetRecall, DEFAULT_RECALL);
    }

    public Optional<Duration> maxLag() {
        return Optional.ofNullable(maxLagSeconds).map(Duration::ofSeconds);
    }

    /** As a statement spells them. */
    public Map<String, String> properties() {
        Map<String, String> properties = new TreeMap<>();
        maxLag().ifPresent(lag -> properties.put(MAX_LAG, lag.toSeconds() + "s"));
        Optional.ofNullable(targetRecall).ifPresent(recall -> properties.put(TARGET_RECALL, recall.toString()));
        return properties;
    }

    static Optional<Long> seconds(String text) {
        Matcher parts = DURATION.matcher(text);
        return parts.matches()
                ? Optional.of(Long.parseLong(parts.group(1))
                        * SECONDS.getOrDefault(parts.group(2).toLowerCase(Locale.ROOT), 1L))
                : Optional.empty();
    }

    private static long parseLag(String text) {
        long seconds = seconds(text).orElse(0L);
        if (seconds < 1 || seconds > LONGEST_LAG.toSeconds()) {
            throw new InvalidIndexException(
                    "Property 'max_lag' must be a time from 1s to 30d, such as 60s, 5m or 2h, or empty for none, but is '"
                            + text + "'");
        }
        return seconds;
    }

    private static double parseRecall(String text, IndexKind kind) {
        if (!kind.isVector()) {
            throw new InvalidIndexException(
                    kind + " has no property 'target_recall', since its answers are exact; remove it");
        }
        return Optional.ofNullable(Doubles.tryParse(text))
                .filter(recall -> recall >= LEAST_RECALL && recall <= MOST_RECALL)
                .orElseThrow(() -> new InvalidIndexException(
                        "Property 'target_recall' must be a number from %s to %s, or empty for none, but is '%s'"
                                .formatted(LEAST_RECALL, MOST_RECALL, text)));
    }
}
