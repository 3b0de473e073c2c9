package io.squire.fe.service;

import io.squire.common.Messages;
import io.squire.common.index.InvalidIndexException;
import io.squire.fe.audit.Caller;
import io.squire.fe.catalog.Metadata;
import io.squire.fe.cluster.Editor;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.index.Admission;
import io.squire.fe.job.Quotas;
import io.squire.fe.state.Change;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.TableName;
import io.squire.fe.time.Budget;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** ALTER INDEX. It changes only the journal. Errors throw {@link SqlException}. Thread-safe. */
public final class IndexPolicies {
    private final ClusterState state;
    private final Metadata metadata;
    private final Editor editor;

    public IndexPolicies(ClusterState state, Metadata metadata, Editor editor) {
        this.state = state;
        this.metadata = metadata;
        this.editor = editor;
    }

    /** Returns a warning, if there is one. */
    public Optional<String> alter(
            Caller caller, TableName table, String index, List<Map.Entry<String, String>> properties) {
        AtomicBoolean untuned = new AtomicBoolean();
        editor.edit(
                caller,
                "ALTER INDEX %s ON %s SET PROPERTIES %s".formatted(index, table, properties),
                "information_schema.lance_indexes",
                () -> {
                    KeptIndex altered = altered(table, index, properties, caller.budget());
                    untuned.set(altered.awaitsTuning());
                    return Optional.of(new Change.PolicySet(altered));
                });
        return untuned.get()
                ? Optional.of("target_recall takes effect once the index is rebuilt, by BUILD INDEX or for its max_lag")
                : Optional.empty();
    }

    private KeptIndex altered(
            TableName table, String index, List<Map.Entry<String, String>> properties, Budget budget) {
        Admission.requireChangeable(state.catalogs().get(table.catalog()));
        try {
            Subject subject = Subject.read(metadata, state.kept(), table, index, budget);
            state.kept().requireRoom(subject.plan().uri(), index);
            state.jobs()
                    .claims()
                    .holder(subject.plan().claim())
                    .filter(holder -> holder.plan() instanceof IndexPlan other
                            && !other.operation().isUpkeep())
                    .ifPresent(holder -> {
                        throw new SqlException(ErrorCode.MUTATION_BUSY, Quotas.nameInUse(holder, state.jobs()));
                    });
            KeptIndex kept = subject.asKept();
            return kept.with(
                    kept.policy().with(properties, kept.definition().spec().kind()));
        } catch (InvalidIndexException e) {
            throw new SqlException(ErrorCode.INDEX_INVALID, Messages.of(e), e);
        }
    }
}
