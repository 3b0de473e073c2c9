package io.squire.fe.session;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.squire.fe.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Finds what to do with a statement by its type. Every type must have a handler. */
final class Handlers {
    private final Map<Class<?>, BiConsumer<Statement, Execution>> byType = new HashMap<>();

    /** Runs a family of statements. */
    interface Family {
        void register(Handlers handlers);
    }

    Handlers(List<Family> families) {
        families.forEach(family -> family.register(this));
        for (Class<?> type : Statement.class.getPermittedSubclasses()) {
            checkState(byType.containsKey(type), "%s has no handler", type);
        }
    }

    <S extends Statement> void on(Class<S> type, BiConsumer<S, Execution> handler) {
        byType.put(type, (statement, run) -> handler.accept(type.cast(statement), run));
    }

    void execute(Statement statement, Execution run) {
        requireNonNull(byType.get(statement.getClass())).accept(statement, run);
    }
}
