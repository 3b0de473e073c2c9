package io.squire.be.search;

import io.squire.be.error.BackendException;
import io.squire.be.exec.QueryContext;
import io.squire.be.lance.Snapshot;
import io.squire.common.index.FieldPath;
import io.squire.common.index.TextOptions;
import io.squire.thrift.TColumnRef;
import io.squire.thrift.TTextClause;
import io.squire.thrift.TTextMatch;
import io.squire.thrift.TTextSearch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the request for a text search into its clauses. */
record TextSearch(Snapshot snapshot, TTextSearch asked, Function<TColumnRef, FieldPath> columns, QueryContext context) {
    TextClause ranking() throws IOException {
        return clause(asked.getClause());
    }

    /** Those whose words a hit may hold. */
    static Stream<TTextMatch> matches(TTextClause clause) {
        return clause.isSetMatch()
                ? Stream.of(clause.getMatch())
                : Stream.of(clause.getBest_of(), clause.getMust(), clause.getShould())
                        .filter(Objects::nonNull)
                        .flatMap(List::stream)
                        .flatMap(TextSearch::matches);
    }

    private TextClause clause(TTextClause clause) throws IOException {
        if (clause.isSetMatch()) {
            return match(clause.getMatch());
        }
        return clause.isSetBest_of()
                ? new BestOf(all(clause.getBest_of()))
                : new SumOf(
                        all(clause.getMust()),
                        all(clause.getShould()),
                        all(clause.getMust_not()),
                        all(clause.getLowering()),
                        (float) clause.getLowering_weight());
    }

    private List<TextClause> all(@Nullable List<TTextClause> clauses) throws IOException {
        List<TextClause> all = new ArrayList<>();
        for (TTextClause clause : Objects.requireNonNullElse(clauses, List.<TTextClause>of())) {
            all.add(clause(clause));
        }
        all.removeIf(TextClause::isEmpty);
        return all;
    }

    private TextClause match(TTextMatch match) throws IOException {
        if (match.getPhrase_slop() < 0
                || match.getEdits() > TextOptions.MAX_TYPOS
                || match.getFixed_letters() < 0
                || !(match.getBoost() >= 0)) {
            throw BackendException.invalid("A search takes at most " + TextOptions.MAX_TYPOS
                    + " typos in a word, and no negative slop or boost");
        }
        List<TextClause> each = new ArrayList<>();
        for (FieldPath column :
                match.isSetColumn() ? List.of(columns.apply(match.getColumn())) : TextIndex.columns(snapshot)) {
            context.check();
            each.add(new TextMatch(snapshot, match, TextIndex.of(snapshot, column, asked), context));
        }
        return each.size() == 1 ? each.get(0) : new BestOf(each);
    }
}
