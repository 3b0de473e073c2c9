package io.squire.fe.journal;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.squire.fe.auth.Account;
import io.squire.fe.catalog.Catalog;
import io.squire.fe.job.Job;
import java.util.List;

/** One record of the journal. The type names and members are part of the stored format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Change.CatalogSaved.class, name = "catalog"),
    @JsonSubTypes.Type(value = Change.CatalogDropped.class, name = "catalog_dropped"),
    @JsonSubTypes.Type(value = Change.JobSaved.class, name = "job"),
    @JsonSubTypes.Type(value = Change.JobsExpired.class, name = "jobs_expired"),
    @JsonSubTypes.Type(value = Change.UserSaved.class, name = "user"),
    @JsonSubTypes.Type(value = Change.UserDropped.class, name = "user_dropped")
})
public sealed interface Change {
    record CatalogSaved(Catalog catalog) implements Change {}

    record CatalogDropped(String name) implements Change {}

    record UserSaved(Account user) implements Change {}

    record UserDropped(String name) implements Change {}

    record JobSaved(Job job) implements Change {}

    record JobsExpired(List<Long> ids) implements Change {}
}
