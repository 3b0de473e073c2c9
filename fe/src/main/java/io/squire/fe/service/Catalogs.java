package io.squire.fe.service;

import io.squire.fe.audit.Caller;
import io.squire.fe.cluster.Editor;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.sql.Name;
import io.squire.fe.state.Catalog;
import io.squire.fe.state.CatalogProperties;
import io.squire.fe.state.CatalogTable;
import io.squire.fe.state.Change;
import io.squire.fe.time.Budget;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** CREATE, ALTER and DROP CATALOG. Thread-safe. */
public final class Catalogs {
    private static final int MAX_CATALOGS = 1024;
    private static final Pattern NAME = Pattern.compile("\\p{L}[\\p{L}\\p{Nd}_-]{0,63}");

    private final Services services;
    private final Editor editor;

    public Catalogs(Services services, Editor editor) {
        this.services = services;
        this.editor = editor;
    }

    private CatalogTable table() {
        return services.state().catalogs();
    }

    public List<Catalog> list() {
        return table().list();
    }

    public Optional<Catalog> find(String name) {
        return table().find(name);
    }

    /** Splits {@code catalog.database}, as drivers write it without quotes; empty if it starts with no catalog. */
    public Optional<Name> qualified(String text) {
        int dot = text.indexOf('.');
        return dot > 0 && find(text.substring(0, dot)).isPresent()
                ? Optional.of(Name.of(text.substring(0, dot), text.substring(dot + 1)))
                : Optional.empty();
    }

    /** Throws 1105 if there is none. */
    public Catalog get(String name) {
        return table().get(name);
    }

    public void create(Caller caller, String name, boolean ifNotExists, List<Map.Entry<String, String>> properties) {
        change(caller, "CREATE CATALOG " + name, name, () -> {
            if (!NAME.matcher(name).matches()) {
                throw SqlException.generic(
                        "A catalog name is a letter and up to 63 more letters, digits, _ or -; '" + name + "' is not");
            }
            Catalog catalog = new Catalog(
                    table().lastId() + 1, name, CatalogProperties.merge(Map.of(), properties), services.now());
            if (table().find(name).isPresent()) {
                if (ifNotExists) {
                    return Optional.empty();
                }
                throw SqlException.generic("Catalog '" + name + "' already exists; use ALTER CATALOG to change it");
            }
            if (table().list().size() >= MAX_CATALOGS) {
                throw SqlException.generic(
                        "There are already " + MAX_CATALOGS + " catalogs, which is the limit; drop one");
            }
            return Optional.of(saved(catalog, caller.budget()));
        });
    }

    public void alter(Caller caller, String name, List<Map.Entry<String, String>> properties) {
        change(caller, "ALTER CATALOG " + name, name, () -> {
            Catalog old = table().get(name);
            return Optional.of(saved(
                    new Catalog(old.id(), name, CatalogProperties.merge(old.properties(), properties), old.createMs()),
                    caller.budget()));
        });
    }

    public void drop(Caller caller, String name, boolean ifExists) {
        change(
                caller,
                "DROP CATALOG " + name,
                name,
                () -> ifExists && table().find(name).isEmpty()
                        ? Optional.empty()
                        : Optional.of(
                                new Change.CatalogDropped(table().get(name).name())));
    }

    private Change saved(Catalog catalog, Budget budget) {
        if (Boolean.parseBoolean(catalog.properties().get(CatalogProperties.TEST_CONNECTION))) {
            services.metadata().probe(catalog, budget);
        }
        return new Change.CatalogSaved(catalog);
    }

    private void change(Caller caller, String statement, String name, Supplier<Optional<Change>> decide) {
        try {
            editor.edit(caller, statement, "SHOW CATALOGS", decide);
        } finally {
            services.metadata().forget(name);
        }
    }
}
