package io.squire.fe.session;

import io.squire.common.Spelling;
import io.squire.fe.result.Listing;
import io.squire.fe.result.Listing.Field;
import io.squire.fe.service.Catalogs;
import io.squire.fe.sql.Property;
import io.squire.fe.sql.SqlText;
import io.squire.fe.sql.Statement;
import io.squire.fe.state.Catalog;
import io.squire.fe.state.Privilege;
import io.squire.fe.state.Scope;
import java.util.List;
import java.util.stream.Collectors;

/** Statements on catalogs. */
final class CatalogExecutor implements Handlers.Family {
    private final Catalogs catalogs;

    CatalogExecutor(Catalogs catalogs) {
        this.catalogs = catalogs;
    }

    @Override
    public void register(Handlers handlers) {
        handlers.on(
                Statement.CreateCatalog.class,
                (statement, run) -> catalogs.create(
                        run.caller(),
                        statement.name(),
                        statement.ifNotExists(),
                        Property.entries(statement.properties())));
        handlers.on(
                Statement.AlterCatalog.class,
                (statement, run) ->
                        catalogs.alter(run.caller(), statement.name(), Property.entries(statement.properties())));
        handlers.on(Statement.DropCatalog.class, (statement, run) -> {
            catalogs.drop(run.caller(), statement.name(), statement.ifExists());
            run.state().leave(statement.name());
        });
        handlers.on(Statement.ShowCatalogs.class, this::show);
        handlers.on(
                Statement.ShowCreateCatalog.class,
                (statement, run) -> run.show(Listing.of(
                        List.of(catalogs.get(statement.name())),
                        List.of(
                                Field.text("Catalog", Catalog::name),
                                Field.text("CreateCatalog", CatalogExecutor::definition)))));
    }

    private void show(Statement.ShowCatalogs statement, Execution run) {
        Listing all = Listing.of(
                catalogs.list().stream()
                        .filter(catalog -> run.user().sees(Scope.of(catalog.name())))
                        .toList(),
                List.of(
                        Field.number("CatalogId", Catalog::id),
                        Field.text("CatalogName", Catalog::name),
                        Field.text("Type", catalog -> "lance"),
                        Field.text("IsCurrent", catalog -> run.state().isIn(catalog.name()) ? "Yes" : "No"),
                        Field.text("CreateTime", catalog -> run.state().time(catalog.createMs())),
                        Field.text(
                                "Warehouse",
                                catalog -> run.user().has(Privilege.SHOW, Scope.of(catalog.name()))
                                        ? catalog.warehouse()
                                        : "")));
        run.show(all, statement.filter().likeOn("CatalogName"));
    }

    private static String definition(Catalog catalog) {
        return catalog.shownProperties().entrySet().stream()
                .map(entry -> SqlText.quoteString(entry.getKey()) + " = " + SqlText.quoteString(entry.getValue()))
                .collect(Collectors.joining(
                        ", ", "CREATE CATALOG " + Spelling.quoted(catalog.name()) + " PROPERTIES (", ")"));
    }
}
