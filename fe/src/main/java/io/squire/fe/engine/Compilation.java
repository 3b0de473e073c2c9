package io.squire.fe.engine;

import io.squire.fe.error.SqlException;
import io.squire.fe.expr.Environment;
import io.squire.fe.expr.Expressions;
import io.squire.fe.sql.Expression;
import io.squire.fe.sql.Query;
import io.squire.fe.time.Budget;
import io.squire.thrift.TEngineRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Turns one statement into a request for the backend's engine. All names in the SQL are made up here, functions come
 * from allow-lists, and constants are spelt anew, so nothing that a user typed or stored reaches DuckDB as syntax.
 */
public final class Compilation {
    private static final int MAX_INPUTS = 64;
    private static final int MAX_DEPTH = 128;

    private final Input.Lookup lookup;
    private final Environment environment;
    private final Budget budget;
    private final Casts casts;
    private final List<Feed> feeds = new ArrayList<>();
    private final List<Shared> shared = new ArrayList<>();
    private int names;
    private int depth;

    /** An entry of WITH. */
    static final class Shared {
        private final String name;
        private final Relation relation;
        private int reads;

        private Shared(String name, Relation relation) {
            this.name = name;
            this.relation = relation;
        }

        Relation relation() {
            return relation;
        }

        /** Counts a use, and gives the name to use. */
        String read(boolean repeatedly) {
            reads += repeatedly ? 2 : 1;
            return name;
        }
    }

    private Compilation(Input.Lookup lookup, Environment environment, Budget budget) {
        this.lookup = lookup;
        this.environment = environment;
        this.budget = budget;
        this.casts = new Casts(environment.zone());
    }

    /** The request lacks ids and deadlines, and asks to explain until that is unset. */
    public static TEngineRequest compile(Query query, Input.Lookup lookup, Environment environment, Budget budget) {
        return new Compilation(lookup, environment, budget).request(query);
    }

    /** An input can be read only once, so the engine stores what it may need again. */
    static String entry(String name, boolean stored, String sql) {
        return name + (stored ? " AS MATERIALIZED (" : " AS NOT MATERIALIZED (") + sql + ")";
    }

    Casts casts() {
        return casts;
    }

    Environment environment() {
        return environment;
    }

    String newName() {
        return "r" + names++;
    }

    Relation relation(Query query, Surroundings surroundings) {
        return nested(() -> {
            Surroundings inner = surroundings;
            for (Query.Named entry : query.with()) {
                Relation relation = relation(entry.query(), new Surroundings(inner.named(), Optional.empty()))
                        .labelled(entry.columns());
                Shared added = new Shared(newName(), relation);
                checkRoom(shared, "entries of WITH");
                shared.add(added);
                inner = inner.with(entry.name(), added);
            }
            return new SelectCompiler(
                            this,
                            mayBeSearch(query, inner) ? lookup.asSearch(query) : LimitPushdown.settled(query),
                            inner)
                    .relation();
        });
    }

    /** A search's filter sees no name from outside. */
    private static boolean mayBeSearch(Query query, Surroundings surroundings) {
        return query.source()
                        .filter(source -> source instanceof Query.Table
                                && surroundings.find(source).isEmpty())
                        .isPresent()
                && (query.selection().where().isEmpty()
                        || (surroundings.outer().isEmpty()
                                && (surroundings.named().isEmpty()
                                        || !Expressions.hasSubquery(
                                                query.selection().where().get()))));
    }

    Feed feed(Query.Source source, Optional<Expression> where, boolean stored) {
        checkRoom(feeds, "tables");
        Feed feed = new Feed(newName(), lookup.find(source, where), stored);
        feeds.add(feed);
        return feed;
    }

    /** Whether the expression computes something of several rows. */
    public static boolean seesManyRows(Expression expression) {
        return Expressions.flatten(expression).stream().anyMatch(AggregateCompiler::takes);
    }

    /** Takes one step down the tree. */
    <T> T nested(Supplier<T> step) {
        budget.check();
        if (++depth > MAX_DEPTH) {
            throw SqlException.generic("Operators, calls, joins and subqueries nest deeper than the limit of "
                    + MAX_DEPTH + "; simplify the query");
        }
        T result = step.get();
        depth--;
        return result;
    }

    private TEngineRequest request(Query query) {
        Relation result = relation(query, Surroundings.NONE);
        TEngineRequest request = new TEngineRequest()
                .setScans(new ArrayList<>())
                .setTables(new ArrayList<>())
                .setExplain(new ArrayList<>())
                .setTime_zone(environment.zone().getId())
                .setColumns(result.outputs().stream()
                        .map(output -> output.type().field(output.label()))
                        .toList());
        List<String> entries = new ArrayList<>();
        feeds.forEach(feed -> entries.add(feed.define(request)));
        shared.forEach(named -> entries.add(entry(named.name, named.reads > 1, named.relation.sql())));
        Typed.checkLength(
                entries.stream().mapToLong(String::length).sum() + result.sql().length());
        return request.setSql((entries.isEmpty() ? "" : "WITH " + String.join(", ", entries) + " ") + result.sql());
    }

    private static void checkRoom(List<?> list, String what) {
        if (list.size() >= MAX_INPUTS) {
            throw SqlException.generic("The query has more than " + MAX_INPUTS + " " + what + "; split it");
        }
    }
}
