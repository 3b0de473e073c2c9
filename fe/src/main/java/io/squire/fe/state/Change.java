package io.squire.fe.state;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.squire.fe.backend.BackendRole;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One record of the journal. The type names and members are part of the stored format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Change.CatalogSaved.class, name = "catalog"),
    @JsonSubTypes.Type(value = Change.CatalogDropped.class, name = "catalog_dropped"),
    @JsonSubTypes.Type(value = Change.JobSaved.class, name = "job"),
    @JsonSubTypes.Type(value = Change.JobsExpired.class, name = "jobs_expired"),
    @JsonSubTypes.Type(value = Change.UserSaved.class, name = "user"),
    @JsonSubTypes.Type(value = Change.UserDropped.class, name = "user_dropped"),
    @JsonSubTypes.Type(value = Change.BackendSet.class, name = "backend"),
    @JsonSubTypes.Type(value = Change.JobsRestored.class, name = "jobs_restored"),
    @JsonSubTypes.Type(value = Change.IndexRestored.class, name = "index_restored"),
    @JsonSubTypes.Type(value = Change.PolicySet.class, name = "index_policy"),
    @JsonSubTypes.Type(value = Change.IndexChecked.class, name = "index_checked"),
    @JsonSubTypes.Type(value = Change.IndexForgotten.class, name = "index_forgotten"),
    @JsonSubTypes.Type(value = Change.LevelRaised.class, name = "level"),
    @JsonSubTypes.Type(value = Change.CountersRestored.class, name = "counters_restored"),
    @JsonSubTypes.Type(value = Change.UpkeepSet.class, name = "upkeep"),
    @JsonSubTypes.Type(value = Change.ApiKeySaved.class, name = "api_key"),
    @JsonSubTypes.Type(value = Change.ApiKeyDropped.class, name = "api_key_dropped"),
    @JsonSubTypes.Type(value = Change.RuleSaved.class, name = "index_rule"),
    @JsonSubTypes.Type(value = Change.RuleDropped.class, name = "index_rule_dropped"),
    @JsonSubTypes.Type(value = Change.RuleExempted.class, name = "index_rule_exemption"),
    @JsonSubTypes.Type(value = Change.ListingsChanged.class, name = "listings_changed"),
    @JsonSubTypes.Type(value = Change.InTerm.class, name = "in_term"),
    @JsonSubTypes.Type(value = Change.Edit.class, name = "edit")
})
public sealed interface Change extends Levelled {
    @Override
    default int level() {
        return 1;
    }

    /** Every frontend reads this level. */
    record LevelRaised(int level) implements Change {}

    /** From an image. */
    record CountersRestored(long lastCatalogId, long lastUserId, long edits) implements Change {
        @Override
        public int level() {
            return 2;
        }
    }

    record UpkeepSet(Scope scope, Upkeep upkeep) implements Change {
        @Override
        public int level() {
            return 2;
        }
    }

    /** A change of the index rules. */
    sealed interface OfRules extends Change {
        @Override
        default int level() {
            return 3;
        }
    }

    record RuleSaved(IndexRule rule) implements OfRules {}

    record RuleDropped(Scope scope, String name) implements OfRules {}

    /** From an image: a user has dropped a rule's index from this table. */
    record RuleExempted(TableName table, String index) implements OfRules {}

    record ApiKeySaved(ApiKey key) implements Change {
        @Override
        public int level() {
            return 2;
        }
    }

    record ApiKeyDropped(String name) implements Change {
        @Override
        public int level() {
            return 2;
        }
    }

    record CatalogSaved(Catalog catalog) implements Change {
        @Override
        public int level() {
            return catalog.properties().keySet().stream().anyMatch(AzureProperties.KNOWN::containsKey) ? 2 : 1;
        }
    }

    record CatalogDropped(String name) implements Change {}

    /** From an image. No later job gets an id up to {@code lastId}. */
    record JobsRestored(List<Job> jobs, long lastId) implements Change {}

    record BackendSet(String address, BackendRole role) implements Change {}

    /** A leader's decision, which counts only if it reaches the log in that leader's term. */
    record InTerm(long term, Change change) implements Change {
        @Override
        public int level() {
            return change.level();
        }
    }

    /** A statement's decision, which counts only if exactly {@code after} edits came before it. */
    record Edit(long after, Change change) implements Change {
        @Override
        public int level() {
            return change.level();
        }
    }

    record UserSaved(Account user) implements Change {
        @Override
        public int level() {
            return user.grants().stream()
                    .mapToInt(grant -> grant.privilege().level())
                    .reduce(user.limits() == null ? 1 : 3, Math::max);
        }
    }

    /** A table or database was created, renamed or dropped, so that no frontend's listing holds any longer. */
    record ListingsChanged() implements Change {
        @Override
        public int level() {
            return 3;
        }
    }

    record UserDropped(String name) implements Change {}

    /** From an image. */
    record IndexRestored(KeptIndex index) implements Change {}

    record PolicySet(KeptIndex index) implements Change {}

    record IndexChecked(KeptIndex index, KeptIndex.Reading reading) implements Change {}

    /**
     * It counts only if the index is still kept exactly so, and no job holds its name.
     *
     * @param withTable true if the table is gone, and a rule is to index the next one of its name; otherwise absent
     */
    record IndexForgotten(KeptIndex index, @Nullable Boolean withTable) implements Change {
        public IndexForgotten(KeptIndex index) {
            this(index, null);
        }

        @Override
        public int level() {
            return withTable == null ? 1 : 3;
        }
    }

    record JobSaved(Job job) implements Change {
        @Override
        public int level() {
            return job.plan().level();
        }
    }

    record JobsExpired(List<Long> ids) implements Change {}
}
