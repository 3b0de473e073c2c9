package io.squire.fe.upkeep;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.squire.common.Messages;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.error.SqlException;
import io.squire.fe.index.Admission;
import io.squire.fe.job.Services;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.KeptIndexes;
import io.squire.fe.state.TableName;
import io.squire.fe.time.Budget;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TResidentIndex;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the health of a table's indexes from storage. Errors throw {@link SqlException}. Thread-safe. */
public final class IndexSurvey {
    private final Services services;
    private final Observations observations;

    public IndexSurvey(Services services, Observations observations) {
        this.services = services;
        this.observations = observations;
    }

    public List<KeptIndex> kept() {
        return services.state().kept().list();
    }

    /** Of the indexes of watched tables, as this frontend has seen them. */
    public List<LagHistory.Series> lags() {
        return observations.lags();
    }

    /** As {@link #of}, but a table that is gone or cannot be read has a report for each of these kept indexes. */
    public List<IndexReport> evenIfUnreadable(TableName name, List<KeptIndex> indexes, Budget budget) {
        try {
            return of(name, budget);
        } catch (SqlException e) {
            budget.check();
            services.metadata().requireBackend(budget);
            Condition condition =
                    Admission.meansNoTable(e) ? Condition.tableGone() : Condition.unreadable(Messages.of(e));
            List<Observations.Sighting> sightings = indexes.stream()
                    .map(index -> new Observations.Sighting(index, condition))
                    .toList();
            sightings.forEach(observations::record);
            return sightings.stream()
                    .map(sighting -> IndexReport.fromJournal(name, sighting, services.state()))
                    .toList();
        }
    }

    /** Those that exist, then those that are lost. */
    public List<IndexReport> of(TableName name, Budget budget) {
        KeptIndexes kept = services.state().kept();
        TableSnapshot table = services.metadata()
                .describe(
                        name,
                        request -> kept.expecting(request.setWith_indexes(true)
                                .setWith_health(true)
                                .setWith_sizes(true)),
                        budget);
        TDescribeResult described = table.described();

        long now = services.now();
        Map<String, TIndexEntry> entries = Maps.uniqueIndex(table.indexes(), TIndexEntry::getName);
        Stream<IndexReport> present = described.getHealth().stream().map(health -> {
            TIndexEntry entry = requireNonNull(entries.get(health.getName()));
            Optional<KeptIndex> known = kept.find(table.uri(), health.getName());
            String column = entry.getField_ids().stream()
                    .flatMap(id -> FieldPath.byId(table.fields(), id).stream())
                    .map(FieldPath::dotted)
                    .collect(Collectors.joining(", "));
            String type = Objects.requireNonNullElse(entry.getIndex_type(), "UNKNOWN");
            return new IndexReport(
                    name,
                    health.getName(),
                    column,
                    IndexKind.named(type).map(IndexKind::name).orElse(type),
                    entry.getProperties_json(),
                    known,
                    known.filter(index -> index.isReplacedBy(entry)).isPresent(),
                    Condition.of(health, known, now),
                    new MaxLag(services.state(), name, table.uri()).of(health),
                    resident(table.uri(), health.getName()));
        });
        Stream<IndexReport> lost = observations.record(name, table.uri(), kept.in(table.uri()), described, now).stream()
                .filter(sighting -> sighting.condition().status() == Condition.Status.LOST)
                .map(sighting -> IndexReport.fromJournal(name, sighting, services.state()));
        return Stream.concat(present, lost).toList();
    }

    private List<TResidentIndex> resident(String uri, String index) {
        return services.link().alive().stream()
                .flatMap(backend -> backend.load().resident().stream())
                .filter(held -> held.getUri().equals(uri) && held.getName().equals(index))
                .toList();
    }
}
