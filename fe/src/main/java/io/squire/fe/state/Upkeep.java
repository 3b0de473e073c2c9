package io.squire.fe.state;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import io.squire.common.config.ValueType;
import io.squire.fe.error.SqlException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What Squire is asked to do by itself for whole tables. A value is a number of seconds, or a word. */
public record Upkeep(Map<String, String> properties) {
    public static final Upkeep NONE = new Upkeep(Map.of());
    /** A reader or writer of another program may still be using a younger version. */
    public static final Duration SHORTEST_SAFE_RETENTION = Duration.ofHours(1);

    private static final String COMPACT = "compact";
    static final String RETAIN = "retain";
    private static final String OFF = "off";
    private static final ImmutableMap<String, ValueType<String>> KEYS = ImmutableMap.of(
            COMPACT, ValueType.oneOf("true", "false"), RETAIN, time(0, 36_500), Policy.MAX_LAG, time(1, 30));

    public Upkeep {
        properties = ImmutableSortedMap.copyOf(properties);
    }

    /** With properties as a user typed them. An empty value leaves its key to the wider scopes. */
    public Upkeep with(List<Map.Entry<String, String>> typed, boolean force) {
        Options options = new Options(typed, KEYS.keySet().asList());
        Map<String, String> next = new HashMap<>(properties);
        KEYS.forEach((key, type) -> options.find(key, type.orEmpty())
                .ifPresent(value -> next.compute(key, (same, old) -> value.orElse(null))));
        Upkeep changed = new Upkeep(next);
        if (!changed.retain().equals(retain())) {
            changed.retain().ifPresent(retention -> requireSafe(retention, force));
        }
        return changed;
    }

    public static void requireSafe(Duration retention, boolean force) {
        if (!force && retention.compareTo(SHORTEST_SAFE_RETENTION) < 0) {
            throw SqlException.generic(
                    "A retention under one hour can remove files that another program is still reading or writing; choose a longer one, or add FORCE");
        }
    }

    /** The nearer scope wins, key by key. */
    Upkeep overruledBy(Upkeep nearer) {
        return new Upkeep(ImmutableMap.<String, String>builder()
                .putAll(properties)
                .putAll(nearer.properties)
                .buildKeepingLast());
    }

    /** Both at once: the work that either asks for, the shorter lag and the longer retention. */
    Upkeep and(Upkeep other) {
        Map<String, String> both = new HashMap<>(properties);
        Comparator<String> byLength = Comparator.comparing(Longs::tryParse, Comparator.nullsLast(Long::compare));
        other.properties.forEach((key, value) -> both.merge(key, value, (ours, theirs) -> switch (key) {
            case COMPACT -> String.valueOf(compacts() || other.compacts());
            case RETAIN -> Comparators.max(ours, theirs, byLength);
            default -> Comparators.min(ours, theirs, byLength);
        }));
        return new Upkeep(both);
    }

    /** For a table whose small fragments Squire has written itself. */
    Upkeep compactingByDefault(boolean written) {
        return written ? new Upkeep(Map.of(COMPACT, "true")).overruledBy(this) : this;
    }

    public Upkeep withoutCleanUp() {
        return new Upkeep(Maps.filterKeys(properties, key -> !key.equals(RETAIN)));
    }

    public boolean compacts() {
        return Boolean.parseBoolean(properties.get(COMPACT));
    }

    public Optional<Duration> retain() {
        return seconds(RETAIN);
    }

    public Optional<Duration> maxLag() {
        return seconds(Policy.MAX_LAG);
    }

    public boolean asksForWork() {
        return compacts() || retain().isPresent() || maxLag().isPresent();
    }

    /** The properties as SET UPKEEP takes them. */
    public Map<String, String> spelled() {
        return Maps.toMap(
                properties.keySet(),
                key -> seconds(key).map(Upkeep::spelled).orElseGet(() -> requireNonNull(properties.get(key))));
    }

    /** In the largest unit that holds it exactly. */
    public static String spelled(Duration time) {
        long seconds = time.toSeconds();
        return ImmutableMap.of("d", 86_400, "h", 3600, "m", 60).entrySet().stream()
                .filter(unit -> seconds > 0 && seconds % unit.getValue() == 0)
                .findFirst()
                .map(unit -> seconds / unit.getValue() + unit.getKey())
                .orElse(seconds + "s");
    }

    private Optional<Duration> seconds(String key) {
        return Optional.ofNullable(properties.get(key)).map(Longs::tryParse).map(Duration::ofSeconds);
    }

    private static ValueType<String> time(long leastSeconds, long mostDays) {
        return new ValueType<>(
                "a time from %ds to %dd, such as 60s, 2h or 7d, or off".formatted(leastSeconds, mostDays),
                text -> text.equalsIgnoreCase(OFF)
                        ? Optional.of(OFF)
                        : Policy.seconds(text)
                                // A bare 7 may well be meant as days.
                                .filter(seconds -> Longs.tryParse(text) == null
                                        && seconds >= leastSeconds
                                        && seconds <= Duration.ofDays(mostDays).toSeconds())
                                .map(String::valueOf));
    }
}
