package io.squire.fe.service;

import com.google.common.collect.Lists;
import io.squire.common.Messages;
import io.squire.common.config.TypedProperties;
import io.squire.common.index.InvalidIndexException;
import io.squire.fe.audit.Caller;
import io.squire.fe.cluster.Editor;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.index.Admission;
import io.squire.fe.index.Definitions;
import io.squire.fe.job.Services;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Property;
import io.squire.fe.sql.Statement;
import io.squire.fe.state.Change;
import io.squire.fe.state.IndexRule;
import io.squire.fe.state.IndexRules;
import io.squire.fe.state.Scope;
import java.util.List;
import java.util.Optional;

/** Creates and drops index rules, which changes only the journal. Errors throw {@link SqlException}. Thread-safe. */
public final class RuleStatements {
    private static final String LISTING = "information_schema.lance_index_rules";

    private final Services services;
    private final Editor editor;

    public RuleStatements(Services services, Editor editor) {
        this.services = services;
        this.editor = editor;
    }

    /** Replacing a rule leaves the indexes that it has built as they are. */
    public void create(Caller caller, Scope scope, Statement.CreateIndex index) {
        String text = "CREATE INDEX %s ON ALL TABLES IN %s %s %s %s"
                .formatted(
                        index.index(),
                        scope,
                        index.columns(),
                        index.using().orElse(""),
                        Property.entries(index.properties()));
        editor.edit(caller, text, LISTING, () -> {
            Admission.requireChangeable(
                    services.state().catalogs().get(scope.path().get(0)));
            IndexRule rule = checked(scope, index);
            if (scope.path().size() > 1) {
                List<String> unused = services.metadata()
                        .tables(scope.path().get(0), scope.path().get(1), caller.budget());
            }
            Admission.requireEnabled(services.config());
            IndexRules rules = services.state().rules();
            Optional<IndexRule> old = rules.find(scope, rule.name());
            if (old.isPresent() && !index.orReplace()) {
                if (index.ifNotExists() && old.get().equals(rule)) {
                    return Optional.empty();
                }
                throw new SqlException(
                        ErrorCode.INDEX_INVALID,
                        "There is a rule for index '%s' on %s already; use CREATE OR REPLACE INDEX to change it"
                                .formatted(old.get().name(), scope));
            }
            TableStatements.requireLevel(services.state(), 3);
            if (old.isEmpty() && rules.list().size() >= IndexRules.MAX_RULES) {
                throw SqlException.generic("There are " + IndexRules.MAX_RULES
                        + " index rules, which is the limit; set one on the catalog instead");
            }
            return Optional.of(new Change.RuleSaved(rule));
        });
    }

    public void drop(Caller caller, Scope scope, String name, boolean ifExists) {
        editor.edit(caller, "DROP INDEX " + name + " ON ALL TABLES IN " + scope, LISTING, () -> {
            Optional<IndexRule> rule = services.state().rules().find(scope, name);
            if (rule.isEmpty() && !ifExists) {
                throw new SqlException(
                        ErrorCode.INDEX_INVALID,
                        "There is no rule for index '%s' on %s; see %s".formatted(name, scope, LISTING));
            }
            return rule.map(found -> new Change.RuleDropped(scope, name));
        });
    }

    private IndexRule checked(Scope scope, Statement.CreateIndex index) {
        try {
            return new Definitions(services.config())
                    .rule(
                            scope,
                            index.index(),
                            Lists.transform(index.columns(), Name::parts),
                            index.using(),
                            TypedProperties.byKey(Property.entries(index.properties()), InvalidIndexException::new));
        } catch (InvalidIndexException e) {
            throw new SqlException(ErrorCode.INDEX_INVALID, Messages.of(e), e);
        }
    }
}
