package io.squire.fe.http.lance;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import io.squire.fe.catalog.DatabaseNames;
import io.squire.fe.sql.ColumnTypes;
import io.squire.fe.sql.DataFusionText;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Write;
import io.squire.thrift.TAlteration;
import io.squire.thrift.TRefAction;
import io.squire.thrift.TRefChange;
import io.squire.thrift.TVersionSelector;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The routes that change columns, versions, tags and branches, and which tables and namespaces there are. */
final class TableWrites {
    private static final ImmutableMap<String, LanceApi.Route> ROUTES = ImmutableMap.<String, LanceApi.Route>builder()
            .put("table/*/add_columns", versioned(TableWrites::addColumns))
            .put("table/*/alter_columns", versioned(TableWrites::alterColumns))
            .put("table/*/update_field_metadata", versioned(TableWrites::updateMetadata))
            .put("table/*/drop_columns", versioned(TableWrites::dropColumns))
            .put(
                    "table/*/restore",
                    versioned(body -> new Write.Restore(body.count("version").orElse(0L))))
            .put(
                    "table/*/tags/create",
                    versioned(body -> reference(false, TRefAction.CREATE, body.required("tag"), body.count("version"))))
            .put(
                    "table/*/tags/update",
                    versioned(body -> reference(false, TRefAction.MOVE, body.required("tag"), body.count("version"))))
            .put(
                    "table/*/tags/delete",
                    versioned(body -> reference(false, TRefAction.DELETE, body.required("tag"), Optional.empty())))
            .put("table/*/branches/create", TableWrites::createBranch)
            .put(
                    "table/*/branches/delete",
                    versioned(body -> reference(true, TRefAction.DELETE, body.required("name"), Optional.empty())))
            .put("table/*/drop", call -> change(call, call.table(), new Write.DropTable(false)))
            .put("table/*/rename", TableWrites::rename)
            .put("table/*/clone", TableWrites::copy)
            .put(
                    "namespace/*/create",
                    call -> change(
                            call,
                            call.database(call.levels()),
                            new Write.CreateDatabase(RowWrites.mode(call.body().text("mode"), "create", "exist_ok")
                                    .equals("exist_ok"))))
            .put(
                    "namespace/*/drop",
                    call -> change(
                            call,
                            call.database(call.levels()),
                            new Write.DropDatabase(RowWrites.mode(call.body().text("mode"), "fail", "skip")
                                    .equals("skip"))))
            .buildOrThrow();

    private TableWrites() {}

    static ImmutableMap<String, LanceApi.Route> routes() {
        return ROUTES;
    }

    private static LanceApi.Route versioned(Function<Fields, Write> write) {
        return call -> call.answer(RowWrites.version(call.write(write.apply(call.body()))));
    }

    private static void change(ApiRequest call, Name target, Write write) throws IOException {
        call.write(target, Optional.empty(), write);
        call.answer(ApiRequest.object());
    }

    private static Write addColumns(Fields body) {
        if (body.list("new_columns").stream().anyMatch(column -> !column.hasNonNull("expression"))) {
            throw Refusal.unsupported(
                    "Squire has no columns that are computed later; give each new column an expression for its values");
        }
        return new Write.AddColumns(some(
                body,
                "new_columns",
                column -> new Write.NewColumn(
                        column.required("name"),
                        Optional.empty(),
                        DataFusionText.expression(column.required("expression")))));
    }

    private static Write alterColumns(Fields body) {
        return new Write.AlterColumns(some(body, "alterations", given -> {
            TAlteration alteration =
                    alteration(given).setRename(given.text("rename").orElse(null));
            if (!given.get("nullable").isMissingNode()) {
                alteration.setNullable(given.flag("nullable", true));
            }
            given.object("data_type")
                    .ifPresent(
                            type -> alteration.setType(ColumnTypes.message(List.of(JsonTypes.field("", true, type)))));
            return alteration;
        }));
    }

    private static Write updateMetadata(Fields body) {
        return new Write.AlterColumns(some(body, "updates", given -> {
            TAlteration alteration = alteration(given).setClear_metadata(given.flag("replace", false));
            given.object("metadata")
                    .ifPresent(metadata -> metadata.json()
                            .fieldNames()
                            .forEachRemaining(key -> metadata.text(key)
                                    .ifPresentOrElse(
                                            value -> alteration.putToSet_metadata(key, value),
                                            () -> alteration.addToRemove_metadata(key))));
            return alteration;
        }));
    }

    private static TAlteration alteration(Fields given) {
        return new TAlteration(DataFusionText.column(given.required("path")).parts());
    }

    private static Write dropColumns(Fields body) {
        return new Write.DropColumns(
                some(body, "columns", name -> DataFusionText.column(name.json().asText())));
    }

    private static Write reference(boolean branch, TRefAction action, String name, Optional<Long> version) {
        TRefChange change = new TRefChange(action, name);
        version.ifPresent(change::setVersion);
        return new Write.Reference(branch, change);
    }

    private static void createBranch(ApiRequest call) throws IOException {
        Fields body = call.body();
        call.write(
                call.table(),
                body.text("from_branch"),
                reference(true, TRefAction.CREATE, body.required("name"), body.count("from_version")));
        call.answer(ApiRequest.object());
    }

    private static void rename(ApiRequest call) throws IOException {
        Name table = call.table();
        List<String> levels =
                call.body().list("new_namespace").stream().map(JsonNode::asText).toList();
        change(
                call,
                table,
                new Write.RenameTable(Name.of(
                        table.parts().get(0),
                        levels.isEmpty()
                                ? table.parts().get(1)
                                : call.database(call.withinPrefix(levels)).last(),
                        call.body().required("new_table_name"))));
    }

    /** The source is named by its place, which must be that of a table in the same catalog. */
    private static void copy(ApiRequest call) throws IOException {
        Fields body = call.body();
        if (!body.flag("is_shallow", true)) {
            throw Refusal.unsupported(
                    "Deep clone is not yet implemented; copy the rows with CREATE TABLE ... AS SELECT");
        }
        String root =
                CharMatcher.is('/').trimTrailingFrom(call.catalog().warehouse().replaceFirst("^file://", "")) + "/";
        String source = body.required("source_location").replaceFirst("^file://", "");
        if (!source.startsWith(root) || !source.endsWith(".lance")) {
            throw Fields.wrong("source_location", "the location of a table in this catalog");
        }
        List<String> parts =
                Splitter.on('/').splitToList(source.substring(root.length(), source.length() - ".lance".length()));
        TVersionSelector version =
                new TVersionSelector().setTag(body.text("source_tag").orElse(null));
        body.count("source_version").ifPresent(version::setVersion);
        String database = DatabaseNames.name(call.catalog(), parts.subList(0, parts.size() - 1))
                .orElseThrow(() -> Fields.wrong("source_location", "the location of a table in this catalog"));
        change(
                call,
                call.table(),
                new Write.CloneTable(Name.of(call.catalog().name(), database, parts.get(parts.size() - 1)), version));
    }

    private static <T> List<T> some(Fields body, String key, Function<Fields, T> entry) {
        if (body.list(key).isEmpty()) {
            throw Fields.wrong(key, "an array of at least one entry");
        }
        return body.list(key).stream().map(Fields::new).map(entry).toList();
    }
}
