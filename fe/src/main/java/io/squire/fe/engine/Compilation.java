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
import java.util.Set;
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
    /** Each use of an input so far, also through an entry of WITH. */
    private final List<Feed> reads;
    /** The inputs of all requests of the statement. */
    private final List<Feed> allFeeds;

    private int names;
    private int depth;

    /** An entry of WITH. */
    static final class Shared {
        private final String name;
        private final Relation relation;
        private final Set<Feed> feeds;
        private int reads;

        private Shared(String name, Relation relation, Set<Feed> feeds) {
            this.feeds = feeds;
            this.name = name;
            this.relation = relation;
        }

        Relation relation() {
            return relation;
        }
    }

    private Compilation(
            Input.Lookup lookup, Environment environment, Budget budget, List<Feed> reads, List<Feed> allFeeds) {
        this.reads = reads;
        this.allFeeds = allFeeds;
        this.lookup = lookup;
        this.environment = environment;
        this.budget = budget;
        this.casts = new Casts(environment.zone());
    }

    /** The request lacks ids and deadlines, and asks to explain until that is unset. */
    public static TEngineRequest compile(Query query, Input.Lookup lookup, Environment environment, Budget budget) {
        Compilation compilation = new Compilation(lookup, environment, budget, new ArrayList<>(), new ArrayList<>());
        return compilation.request(compilation.relation(query, Surroundings.NONE));
    }

    /** For a part of the statement that the backend runs first, as a request of its own. */
    Compilation separate() {
        Compilation part = new Compilation(lookup, environment, budget, reads, allFeeds);
        part.depth = depth;
        return part;
    }

    /** Counts a use of an entry of WITH, and gives the name to use. */
    String read(Shared entry, boolean repeatedly) {
        entry.reads += repeatedly ? 2 : 1;
        reads.addAll(entry.feeds);
        return entry.name;
    }

    List<Feed> reads() {
        return reads;
    }

    /** Compiles entries of WITH, and adds them to what a query sees. */
    Surroundings define(List<Query.Named> entries, Surroundings surroundings) {
        Surroundings inner = surroundings;
        for (Query.Named entry : entries) {
            int before = reads.size();
            Relation relation =
                    relation(entry.query(), inner.within(Optional.empty())).labelled(entry.columns());
            List<Feed> own = reads.subList(before, reads.size());
            Shared added = new Shared(newName(), relation, Set.copyOf(own));
            own.clear();
            checkRoom(shared, "entries of WITH");
            shared.add(added);
            inner = inner.with(entry, added);
        }
        return inner;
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
            Surroundings inner = define(query.with(), surroundings);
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
        checkRoom(allFeeds, "tables");
        Feed feed = new Feed(newName(), lookup.find(source, where), stored);
        feeds.add(feed);
        allFeeds.add(feed);
        reads.add(feed);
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

    /** Only once the whole statement is compiled, since any part of it may ask an input for another column. */
    TEngineRequest request(Relation result) {
        TEngineRequest request = new TEngineRequest()
                .setScans(new ArrayList<>())
                .setTables(new ArrayList<>())
                .setExplain(new ArrayList<>())
                .setTime_zone(environment.zone().getId())
                .setColumns(result.outputs().stream()
                        .map(output -> output.type().field(output.label()))
                        .toList());
        List<String> entries = new ArrayList<>();
        feeds.forEach(feed -> entries.addAll(feed.define(request, !lookup.passesOverSearches())));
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
