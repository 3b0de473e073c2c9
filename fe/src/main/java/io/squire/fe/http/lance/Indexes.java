package io.squire.fe.http.lance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.Longs;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.result.RowSink;
import io.squire.fe.sql.DataFusionText;
import io.squire.fe.sql.Property;
import io.squire.fe.sql.Statement;
import io.squire.fe.state.Claim;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.JobState;
import io.squire.fe.state.ResultCode;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TIndexHealth;
import io.squire.thrift.TSegmentEntry;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Lists, creates and drops indexes. A change is an ordinary job. */
record Indexes(Services services) {
    /** Well within the five minutes after which LanceDB would send the request again. */
    private static final int WAIT_SECONDS = 120;

    private static final Pattern CHANGES = Pattern.compile(".*/(create_\\w+|drop|cancel)");

    /** LanceDB refuses a list that names another. */
    private static final Pattern KNOWN_TO_LANCEDB = Pattern.compile("IVF_.*|BTREE|BITMAP|LABEL_LIST|FM|FTS");

    /** LanceDB states its own defaults, where Squire's are better. */
    private static final ImmutableMap<String, String> UNSTATED =
            ImmutableMap.of("sample_rate", "256", "max_iterations", "50", "max_token_length", "40");

    /** Keys that say what to index, or only how Lance lays its files out. */
    private static final ImmutableSet<String> NO_PROPERTIES = ImmutableSet.of(
            "id",
            "identity",
            "context",
            "column",
            "name",
            "index_type",
            "replace",
            "branch",
            "target_partition_size",
            "block_size",
            "format_version",
            "lance_tokenizer",
            "memory_limit",
            "num_workers");

    static boolean changes(String route) {
        return CHANGES.matcher(route).matches();
    }

    ImmutableMap<String, LanceApi.Route> routes() {
        return ImmutableMap.of(
                "table/*/index/list",
                this::list,
                "table/*/index/*/stats",
                this::stats,
                "table/*/index/*/drop",
                Indexes::drop,
                "table/*/index/*/prewarm",
                Indexes::warmUp,
                "table/*/create_index",
                this::create,
                "table/*/create_scalar_index",
                this::create,
                "jobs/describe",
                Indexes::job,
                "jobs/cancel",
                Indexes::cancel);
    }

    private void list(ApiRequest call) throws IOException {
        TableSnapshot table = call.describe(
                request -> request.setWith_indexes(true).setWith_health(true).setWith_sizes(true));
        ObjectNode answer = ApiRequest.object();
        ArrayNode all = answer.putArray("indexes");
        for (TIndexEntry index : table.indexes()) {
            TIndexHealth health = health(table, index);
            ObjectNode entry = stats(call, table, index)
                    .put("index_name", index.getName())
                    .put("index_uuid", index.getSegments().get(0).getUuid())
                    .put("status", isBeingMade(table, index) ? "indexing" : "done")
                    .put("num_segments", index.getSegmentsSize())
                    .put("size_bytes", health.getSize_bytes())
                    .put("index_version", health.getSegments().get(0).getFormat_version())
                    .put("type_url", index.getType_url())
                    .put(
                            "index_details",
                            health.isSetTokenizer_json() ? health.getTokenizer_json() : index.getDetails_json());
            index.getSegments().stream()
                    .filter(TSegmentEntry::isSetCreated_ms)
                    .mapToLong(TSegmentEntry::getCreated_ms)
                    .min()
                    .ifPresent(millis ->
                            entry.put("created_at", Instant.ofEpochMilli(millis).toString()));
            ArrayNode columns = entry.putArray("columns");
            index.getField_ids()
                    .forEach(
                            id -> FieldPath.byId(table.fields(), id).ifPresent(column -> columns.add(column.dotted())));
            all.add(entry);
        }
        call.answer(answer);
    }

    private void stats(ApiRequest call) throws IOException {
        TableSnapshot table = describe(call);
        call.answer(stats(call, table, named(call, table)));
    }

    /** An index that is being replaced counts as empty, so that a client which waits for the new one does. */
    private ObjectNode stats(ApiRequest call, TableSnapshot table, TIndexEntry index) throws IOException {
        TIndexHealth health = health(table, index);
        long rows = table.described().getRow_count();
        long unindexed = isBeingMade(table, index) ? rows : health.getUnindexed_rows();
        String type = Objects.requireNonNullElse(
                        health.isSetIndex_type() ? health.getIndex_type() : index.getIndex_type(), "")
                .toUpperCase(Locale.ROOT)
                .replace("INVERTED", "FTS");
        ObjectNode stats = ApiRequest.object()
                .put(
                        "index_type",
                        call.isOfLanceDb() && !KNOWN_TO_LANCEDB.matcher(type).matches() ? "Unknown" : type)
                .put("num_indexed_rows", rows - unindexed)
                .put("num_unindexed_rows", unindexed)
                .put("num_indices", index.getSegmentsSize());
        JsonNode metric =
                new ObjectMapper().readTree(index.getProperties_json()).path("metric_type");
        return metric.isTextual() ? stats.put("distance_type", metric.asText().toLowerCase(Locale.ROOT)) : stats;
    }

    private static TIndexHealth health(TableSnapshot table, TIndexEntry index) {
        return table.described().getHealth().stream()
                .filter(other -> other.getName().equals(index.getName()))
                .findFirst()
                .orElseThrow();
    }

    private boolean isBeingMade(TableSnapshot table, TIndexEntry index) {
        return services.jobs().unfinished().stream()
                .anyMatch(job -> job.unresolved()
                        && job.plan() instanceof IndexPlan plan
                        && !plan.operation().isUpkeep()
                        && job.plan().claim().equals(Claim.onIndex(table.uri(), index.getName())));
    }

    /** Answers with the outcome, or for a long build with just its job. */
    private void create(ApiRequest call) throws IOException {
        requireMainLine(call);
        String column = call.body().required("column");
        String type =
                call.body().required("index_type").toUpperCase(Locale.ROOT).replace("FTS", "INVERTED");

        call.set("lance_index_async", 1);
        List<String> job = call.firstColumn(new Statement.CreateIndex(
                call.body().text("name").orElse(column + "_idx"),
                call.table(),
                List.of(DataFusionText.column(column)),
                Optional.of(type),
                properties(call, type),
                call.body().flag("replace", true),
                false));
        long id = Long.parseLong(job.get(0));
        call.set("query_timeout", WAIT_SECONDS);
        try {
            change(call, new Statement.WaitJob(id));
        } catch (SqlException e) {
            // The wait's end says nothing of the job, and must not make the client ask again.
            if (services.jobs()
                    .find(id)
                    .filter(found -> !found.state().isActive() && found.state() != JobState.COMMITTED)
                    .isPresent()) {
                throw e;
            }
        }
        call.answer(ApiRequest.object().put("job_id", job.get(0)));
    }

    private static List<Property> properties(ApiRequest call, String type) {
        Fields body = call.body();
        Map<String, String> stated = new LinkedHashMap<>();
        body.count("target_partition_size")
                .filter(size -> size > 0)
                .ifPresent(size -> stated.put(
                        "num_partitions",
                        Long.toString(Math.max(1, describe(call).described().getRow_count() / size))));
        boolean ngram = body.text("base_tokenizer").equals(Optional.of("ngram"));
        for (Map.Entry<String, JsonNode> given : body.json().properties()) {
            String key = given.getKey().replaceFirst("^(metric|distance)_type$", "metric");
            JsonNode value = given.getValue();
            String text = value.isArray()
                    ? value.valueStream().map(JsonNode::asText).collect(Collectors.joining(","))
                    : value.asText();
            boolean known = IndexKind.named(type).stream()
                    .flatMap(kind -> kind.properties().stream())
                    .anyMatch(property -> property.key().equals(key));
            boolean idle = value.isNull()
                    || text.equals(UNSTATED.get(key))
                    || (!known && text.equals("false"))
                    || (!ngram && key.matches(".*_ngram_length|prefix_only"));
            if (!idle && !NO_PROPERTIES.contains(key)) {
                stated.put(key, text);
            }
        }
        return stated.entrySet().stream()
                .map(entry -> new Property(entry.getKey(), entry.getValue()))
                .toList();
    }

    private static void drop(ApiRequest call) throws IOException {
        requireMainLine(call);
        change(call, new Statement.DropIndex(named(call, describe(call)).getName(), call.table(), false));
        call.answer(ApiRequest.object());
    }

    private static void warmUp(ApiRequest call) throws IOException {
        call.run(new Statement.WarmUp(named(call, describe(call)).getName(), call.table()), RowSink.NONE);
        call.answer(ApiRequest.object());
    }

    private static void change(ApiRequest call, Statement statement) {
        try {
            call.run(statement, RowSink.NONE);
        } catch (SqlException e) {
            if (e.code() != ErrorCode.MUTATION_COMMITTED_REFRESH_INCOMPLETE) {
                throw e;
            }
        }
    }

    /** A job whose outcome is unknown is still in progress, as Squire is finding out. */
    private static void job(ApiRequest call) throws IOException {
        JsonNode job = call.rows(new Statement.ShowJob(jobId(call))).get(0);
        String state = switch (JobState.valueOf(job.path("State").asText())) {
            case COMMITTED -> "DONE";
            case NOT_COMMITTED ->
                job.path("ResultCode").asText().equals(ResultCode.CANCELLED.name()) ? "CANCELLED" : "FAILED";
            default -> "IN_PROGRESS";
        };
        ObjectNode answer = ApiRequest.object()
                .put("job_id", job.path("JobId").asText())
                .put("job_type", job.path("Operation").asText())
                .put("job_state", state);
        if (state.equals("FAILED")) {
            answer.putObject("failure").set("message", job.path("Message"));
        }
        call.answer(answer);
    }

    private static void cancel(ApiRequest call) throws IOException {
        call.run(new Statement.CancelJob(jobId(call)), RowSink.NONE);
        call.answer(ApiRequest.object());
    }

    private static long jobId(ApiRequest call) {
        return Optional.ofNullable(Longs.tryParse(call.body().required("job_id")))
                .orElseThrow(() -> Fields.wrong("job_id", "the number of a job"));
    }

    private static void requireMainLine(ApiRequest call) {
        if (call.branch().filter(branch -> !branch.equals("main")).isPresent()) {
            throw Refusal.unsupported(
                    "Squire changes the indexes of the main branch only; connect to the table's storage for others");
        }
    }

    private static TableSnapshot describe(ApiRequest call) {
        return call.describe(request -> request.setWith_indexes(true).setWith_health(true));
    }

    private static TIndexEntry named(ApiRequest call, TableSnapshot table) {
        return table.indexes().stream()
                .filter(index -> index.getName().equals(call.address().index()))
                .findFirst()
                .orElseThrow(() -> Refusal.noIndex(call.address().index()));
    }
}
