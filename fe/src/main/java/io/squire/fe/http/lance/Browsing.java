package io.squire.fe.http.lance;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.squire.common.config.ValueType;
import io.squire.fe.catalog.DatabaseNames;
import io.squire.fe.catalog.TableSnapshot;
import io.squire.fe.sql.RowFilter;
import io.squire.fe.sql.Statement;
import io.squire.fe.state.Privilege;
import io.squire.fe.state.Scope;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TTagEntry;
import io.squire.thrift.TVersionEntry;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Lists and describes namespaces, tables, versions and tags. */
final class Browsing {
    /** LanceDB calls a fragment with fewer rows small. */
    private static final int SMALL_ROWS = 100_000;

    private Browsing() {}

    static ImmutableMap<String, LanceApi.Route> routes() {
        return ImmutableMap.<String, LanceApi.Route>builder()
                .put("table", Browsing::tables)
                .put("namespace/*/table/list", Browsing::tables)
                .put("namespace/*/list", Browsing::namespaces)
                .put("namespace/*/describe", Browsing::namespace)
                .put("namespace/*/exists", Browsing::namespace)
                .put("table/*/describe", Browsing::describe)
                .put("table/*/exists", Browsing::describe)
                .put("table/*/stats", Browsing::stats)
                .put("table/*/version/list", Browsing::versions)
                .put("table/*/tags/list", Browsing::tags)
                .put("table/*/tags/version", Browsing::tag)
                .put("table/*/branches/list", Browsing::branches)
                .buildOrThrow();
    }

    private static void tables(ApiRequest call) throws IOException {
        page(
                call,
                "tables",
                call.firstColumn(
                        new Statement.ShowTables(Optional.of(call.database(call.levels())), false, RowFilter.NONE)));
    }

    private static void namespaces(ApiRequest call) throws IOException {
        List<String> above = Stream.concat(call.catalog().parent().stream(), call.levels().stream())
                .toList();
        page(
                call,
                "namespaces",
                call
                        .firstColumn(new Statement.ShowDatabases(
                                Optional.of(call.catalog().name()), RowFilter.NONE))
                        .stream()
                        .flatMap(database -> DatabaseNames.levels(call.catalog(), database).stream())
                        .filter(levels -> levels.size() > above.size()
                                && levels.subList(0, above.size()).equals(above))
                        .map(levels -> levels.get(above.size()))
                        .distinct()
                        .toList());
    }

    private static void namespace(ApiRequest call) throws IOException {
        call.rows(new Statement.Use(call.database(call.levels())));
        call.answer(ApiRequest.object().set("properties", ApiRequest.object()));
    }

    /** A page's token is its last name. */
    private static void page(ApiRequest call, String key, List<String> names) throws IOException {
        String after = call.exchange().parameter("page_token").orElse("");
        List<String> rest = names.stream()
                .filter(name -> name.compareTo(after) > 0)
                .sorted()
                .toList();
        int limit = Math.min(rest.size(), limit(call));
        ObjectNode answer = ApiRequest.object();
        rest.subList(0, limit).forEach(answer.putArray(key)::add);
        call.answer(limit > 0 && limit < rest.size() ? answer.put("page_token", rest.get(limit - 1)) : answer);
    }

    private static int limit(ApiRequest call) {
        return call.exchange()
                .parameter("limit")
                .map(text -> ValueType.integer(0, Integer.MAX_VALUE)
                        .parse(text)
                        .orElseThrow(() -> Fields.wrong("limit", "a whole number from 0")))
                .orElse(Integer.MAX_VALUE);
    }

    private static void describe(ApiRequest call) throws IOException {
        TableSnapshot table = call.describe(request -> request.setWith_metadata(true));
        ObjectNode answer = ApiRequest.object()
                .put("table", table.name().table())
                .put("version", table.described().getStamp().getVersion());
        answer.set("schema", new JsonSchema(table.described(), !call.isOfLanceDb()).json());
        // As in SHOW CATALOGS. Storage's keys are never given.
        call.answer(
                call.user().has(Privilege.SHOW, Scope.of(call.catalog().name()))
                        ? answer.put("location", table.uri()).put("table_uri", table.uri())
                        : answer);
    }

    private static void stats(ApiRequest call) throws IOException {
        TDescribeResult table = call.describe(
                        request -> request.setWith_indexes(true).setWith_shape(true))
                .described();
        long[] rows = table.getFragments().stream()
                .mapToLong(fragment -> fragment.getRows() + fragment.getDeleted_rows())
                .sorted()
                .toArray();
        ObjectNode answer = ApiRequest.object()
                .put(
                        "total_bytes",
                        table.getFragments().stream()
                                .mapToLong(TFragmentEntry::getBytes)
                                .sum())
                .put("num_rows", table.getRow_count())
                .put("num_indices", table.getIndexesSize());
        ObjectNode lengths = answer.putObject("fragment_stats")
                .put("num_fragments", rows.length)
                .put(
                        "num_small_fragments",
                        LongStream.of(rows).filter(count -> count < SMALL_ROWS).count())
                .putObject("lengths")
                .put("mean", (long) LongStream.of(rows).average().orElse(0));
        Map.of("min", 0, "p25", 25, "p50", 50, "p75", 75, "p99", 99, "max", 100)
                .forEach((key, percent) -> lengths.put(
                        key, rows.length == 0 ? 0 : rows[Math.min(rows.length - 1, rows.length * percent / 100)]));
        call.answer(answer);
    }

    private static void versions(ApiRequest call) throws IOException {
        List<TVersionEntry> newestFirst = call.describe(request -> request.setWith_versions(true))
                .described()
                .getVersions();
        List<TVersionEntry> all = call.exchange().parameter("descending").equals(Optional.of("true"))
                ? newestFirst
                : Lists.reverse(newestFirst);
        Optional<String> token = call.exchange().parameter("page_token");
        List<TVersionEntry> rest = all.subList(
                1
                        + Iterables.indexOf(
                                all,
                                entry -> token.equals(Optional.of(
                                        Long.toString(entry.getStamp().getVersion())))),
                all.size());
        int limit = Math.min(rest.size(), limit(call));
        ObjectNode answer = ApiRequest.object();
        ArrayNode versions = answer.putArray("versions");
        rest.subList(0, limit)
                .forEach(entry -> versions.addObject()
                        .put("version", entry.getStamp().getVersion())
                        .put("manifest_path", entry.getManifest_path())
                        .put(
                                "timestamp_millis",
                                TimeUnit.NANOSECONDS.toMillis(entry.getStamp().getTimestamp_nanos())));
        call.answer(
                limit > 0 && limit < rest.size()
                        ? answer.put(
                                "page_token",
                                Long.toString(rest.get(limit - 1).getStamp().getVersion()))
                        : answer);
    }

    private static void tags(ApiRequest call) throws IOException {
        ObjectNode tags = ApiRequest.object();
        allTags(call).forEach(tag -> tags.set(tag.getName(), json(tag).put("manifestSize", tag.getManifest_bytes())));
        call.answer(call.isOfLanceDb() ? tags : ApiRequest.object().set("tags", tags));
    }

    private static void tag(ApiRequest call) throws IOException {
        String name = call.body().required("tag");
        call.answer(json(allTags(call).stream()
                .filter(tag -> tag.getName().equals(name))
                .findFirst()
                .orElseThrow(() -> Refusal.noTag(name))));
    }

    private static void branches(ApiRequest call) throws IOException {
        ObjectNode answer = ApiRequest.object();
        ObjectNode branches = answer.putObject("branches");
        references(call)
                .getBranches()
                .forEach(branch -> branches.putObject(branch.getName())
                        .put("parentBranch", branch.getParent_branch())
                        .put("parentVersion", branch.getParent_version())
                        .put("createAt", branch.getCreated_seconds())
                        .put("manifestSize", branch.getManifest_bytes()));
        call.answer(answer);
    }

    private static List<TTagEntry> allTags(ApiRequest call) {
        return references(call).getTags();
    }

    private static TDescribeResult references(ApiRequest call) {
        return call.session()
                .describe(
                        call.table(), request -> request.setManifest_only(true).setWith_tags(true))
                .described();
    }

    private static ObjectNode json(TTagEntry tag) {
        ObjectNode json = ApiRequest.object().put("version", tag.getVersion());
        return tag.isSetBranch() ? json.put("branch", tag.getBranch()) : json;
    }
}
