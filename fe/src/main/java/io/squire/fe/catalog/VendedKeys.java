package io.squire.fe.catalog;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import io.squire.fe.state.Catalog;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * A service may give new temporary credentials with every answer, and Lance's caches of a table belong to the credentials
 * that filled them. So the first are used for half their life. Thread-safe.
 */
final class VendedKeys {
    private static final String EXPIRY = "expires_at_millis";
    private static final Pattern TEMPORARY = Pattern.compile("(?i).*(token|sas_key)");
    private static final Pattern CREDENTIAL = Pattern.compile("(?i).*(token|key|key_id)|" + EXPIRY);
    /** The shortest that AWS issues. */
    private static final Duration USUAL_LIFE = Duration.ofMinutes(15);

    private static final int MAX_TABLES = 10_000;

    private final InstantSource clock;
    private final Cache<Table, Kept> kept =
            CacheBuilder.newBuilder().maximumSize(MAX_TABLES).build();

    /** @param others the options that are no credentials */
    private record Table(Catalog catalog, String uri, Map<String, String> others) {}

    private record Kept(Map<String, String> options, long untilMs) {}

    VendedKeys(InstantSource clock) {
        this.clock = clock;
    }

    Map<String, String> steady(Catalog catalog, String uri, Map<String, String> vended) {
        if (!vended.containsKey(EXPIRY) && vended.keySet().stream().noneMatch(TEMPORARY.asMatchPredicate())) {
            return vended;
        }
        long now = clock.millis();
        long expiry = Objects.requireNonNullElse(
                Longs.tryParse(vended.getOrDefault(EXPIRY, "")), now + USUAL_LIFE.toMillis());
        Table table = new Table(
                catalog,
                uri,
                Map.copyOf(
                        Maps.filterKeys(vended, key -> !CREDENTIAL.matcher(key).matches())));
        return kept.asMap()
                .merge(
                        table,
                        new Kept(vended, now + (expiry - now) / 2),
                        (old, fresh) -> now < old.untilMs() ? old : fresh)
                .options();
    }

    /** After a refusal. False if none were kept. */
    boolean forget(String uri) {
        return kept.asMap().keySet().removeIf(table -> table.uri().equals(uri));
    }
}
