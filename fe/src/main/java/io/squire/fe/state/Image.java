package io.squire.fe.state;

import com.google.common.collect.Lists;
import io.squire.fe.backend.BackendRole;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The whole state at one moment, which is the content of a snapshot and of a backup.
 *
 * @param raisedLevel absent at level 1, which has no such member
 * @param upkeep absent without a policy, and so always at level 1
 * @param apiKeys likewise
 * @param indexRules absent without a rule, and so always below level 3
 */
public record Image(
        List<Catalog> catalogs,
        long lastCatalogId,
        List<Job> jobs,
        long lastJobId,
        List<Account> users,
        long lastUserId,
        Map<String, BackendRole> backends,
        long edits,
        List<KeptIndex> indexes,
        @Nullable Integer raisedLevel,
        @Nullable List<Change.UpkeepSet> upkeep,
        @Nullable List<ApiKey> apiKeys,
        @Nullable List<Change> indexRules)
        implements Levelled {
    private static final int JOBS_PER_RECORD = 200;

    @Override
    public int level() {
        return Objects.requireNonNullElse(raisedLevel, 1);
    }

    /** The records that lead from nothing to this state. They are the only way back from an image. */
    public List<Change> records() {
        List<Change> records = new ArrayList<>(List.of(new Change.LevelRaised(level())));
        catalogs.forEach(catalog -> records.add(new Change.CatalogSaved(catalog)));
        users.forEach(user -> records.add(new Change.UserSaved(user)));
        Objects.requireNonNullElse(apiKeys, List.<ApiKey>of()).forEach(key -> records.add(new Change.ApiKeySaved(key)));
        backends.forEach((address, role) -> records.add(new Change.BackendSet(address, role)));
        indexes.forEach(index -> records.add(new Change.IndexRestored(index)));
        records.addAll(Objects.requireNonNullElse(upkeep, List.of()));
        records.addAll(Objects.requireNonNullElse(indexRules, List.of()));
        records.add(new Change.JobsRestored(List.of(), lastJobId));
        Lists.partition(jobs, JOBS_PER_RECORD).forEach(part -> records.add(new Change.JobsRestored(part, 0)));
        records.add(new Change.CountersRestored(lastCatalogId, lastUserId, edits));
        return records;
    }
}
