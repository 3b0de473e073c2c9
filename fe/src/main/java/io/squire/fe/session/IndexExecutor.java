package io.squire.fe.session;

import io.squire.fe.catalog.Metadata;
import io.squire.fe.index.IndexCommand;
import io.squire.fe.result.Listing;
import io.squire.fe.result.Listing.Field;
import io.squire.fe.schema.TableListings;
import io.squire.fe.service.IndexStatements;
import io.squire.fe.sql.Name;
import io.squire.fe.sql.Property;
import io.squire.fe.sql.Statement;
import java.util.List;

/** Index DDL and SHOW INDEX. */
final class IndexExecutor implements Handlers.Family {
    private final IndexStatements indexes;
    private final Metadata metadata;

    IndexExecutor(IndexStatements indexes, Metadata metadata) {
        this.indexes = indexes;
        this.metadata = metadata;
    }

    @Override
    public void register(Handlers handlers) {
        handlers.on(
                Statement.CreateIndex.class,
                (statement, run) -> mutate(
                        new IndexCommand.Create(
                                run.state().table(statement.table()),
                                statement.index(),
                                statement.orReplace(),
                                statement.ifNotExists(),
                                statement.columns().stream().map(Name::parts).toList(),
                                statement.using(),
                                Property.entries(statement.properties())),
                        run));
        handlers.on(
                Statement.DropIndex.class,
                (statement, run) -> mutate(
                        new IndexCommand.Drop(
                                run.state().table(statement.table()), statement.index(), statement.ifExists()),
                        run));
        handlers.on(
                Statement.BuildIndex.class,
                (statement, run) ->
                        mutate(new IndexCommand.Build(run.state().table(statement.table()), statement.index()), run));
        handlers.on(
                Statement.ShowIndex.class,
                (statement, run) -> run.show(
                        TableListings.indexes(
                                metadata.forIndexListing(run.state().table(statement.table()), run.budget())),
                        statement.filter()));
    }

    private void mutate(IndexCommand command, Execution run) {
        if (run.state().get(Variable.LANCE_INDEX_ASYNC).isTrue()) {
            List<Long> job = indexes.submit(run.caller(), command, run::warn).stream()
                    .boxed()
                    .toList();
            run.show(Listing.of(job, List.of(Field.number("JobId", id -> id))));
        } else {
            indexes.run(run.caller(), command, run::warn);
        }
    }
}
