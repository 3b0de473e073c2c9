package io.squire.be.table;

import com.google.common.collect.Maps;
import io.squire.be.manifest.Manifest;
import io.squire.be.proto.ColumnPb;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the newest version whose columns do not fit the rows that an older handle would append.
 *
 * <p>Lance refuses such an append only while that version exists; once it is gone, the append makes the table unreadable.
 * A guard cannot take its place, since it would refuse the appends of newer handles too.
 */
final class BreakingChange {
    /** So that the files of that version go in the end. */
    static final Duration STAYS = Duration.ofDays(30);

    private @Nullable Manifest newer;
    private long guardedUpTo;
    private long knownToGuards;
    private long found;

    /** Takes each version that exists, newest first. */
    void note(Manifest version) {
        // What came before the guarded versions may be gone, so their guard has the answer.
        if (found == 0 && newer != null && newer.stamp().getVersion() > guardedUpTo && breaks(version, newer)) {
            found = newer.stamp().getVersion();
        }
        if (version.transaction().guardsUpTo() > guardedUpTo) {
            guardedUpTo = version.transaction().guardsUpTo();
            knownToGuards = version.transaction().breakingChange();
        }
        newer = version;
    }

    /** Zero if there is none. */
    long version() {
        return found > 0 ? found : knownToGuards;
    }

    /** That version, while it must stay. */
    Optional<Long> kept(Map<Long, Long> committedMs, Instant now) {
        return Optional.of(version())
                .filter(version ->
                        committedMs.getOrDefault(version, 0L) > now.minus(STAYS).toEpochMilli());
    }

    private static boolean breaks(Manifest before, Manifest after) {
        List<ColumnPb> columns = after.body().getColumnsList();
        Map<Integer, ColumnPb> former = Maps.uniqueIndex(before.body().getColumnsList(), ColumnPb::getId);
        return switch (after.transaction().operation()) {
            // These can give a field id to another column.
            case OVERWRITE, RESTORE ->
                columns.size() != former.size()
                        || columns.stream().anyMatch(column -> !same(former.get(column.getId()), column));
            case MERGE, PROJECT, OPERATION_NOT_SET ->
                columns.stream().anyMatch(column -> isNewlyRequired(column, former));
            default -> false;
        };
    }

    private static boolean same(@Nullable ColumnPb former, ColumnPb column) {
        return former != null
                && former.getName().equals(column.getName())
                && former.getType().equals(column.getType())
                && former.getParentId() == column.getParentId()
                && former.getNullable() == column.getNullable();
    }

    private static boolean isNewlyRequired(ColumnPb column, Map<Integer, ColumnPb> former) {
        ColumnPb was = former.get(column.getId());
        return !column.getNullable()
                && (was == null
                        ? column.getParentId() < 0 || former.containsKey(column.getParentId())
                        : was.getNullable());
    }
}
