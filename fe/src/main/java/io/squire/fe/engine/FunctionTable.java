package io.squire.fe.engine;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableListMultimap;
import io.squire.fe.sql.Expression;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Functions by name. A user's name only selects an entry here, and never reaches the engine. */
final class FunctionTable<T> {
    static final int MANY = 256;

    private final ImmutableListMultimap<String, Overload<T>> entries;

    private record Overload<T>(int min, int max, Function<FunctionCall, T> body) {}

    private FunctionTable(ImmutableListMultimap<String, Overload<T>> entries) {
        this.entries = entries;
    }

    Set<String> names() {
        return entries.keySet();
    }

    T apply(FunctionCall call) {
        List<Overload<T>> overloads = entries.get(call.function());
        for (Overload<T> overload : overloads) {
            if (call.count() >= overload.min() && call.count() <= overload.max()) {
                return overload.body().apply(call);
            }
        }
        String counts = overloads.stream()
                .map(overload -> overload.min() + (overload.min() == overload.max() ? "" : " to " + overload.max()))
                .collect(Collectors.joining(" or "));
        throw call.refusal("it takes " + counts + " argument(s), not " + call.count());
    }

    /** Names are separated by spaces. */
    static class Builder<T> {
        private final ImmutableListMultimap.Builder<String, Overload<T>> entries = ImmutableListMultimap.builder();

        void add(String names, int min, int max, Function<FunctionCall, T> body) {
            Splitter.on(' ').split(names).forEach(name -> entries.put(name, new Overload<>(min, max, body)));
        }

        /** Under a name that no statement can spell, since a typed one has no capitals once it is parsed. */
        void addOfLanceDb(String name, int arguments, Function<FunctionCall, T> body) {
            entries.put(Expression.Call.ofLanceDb(name), new Overload<>(arguments, arguments, body));
        }

        FunctionTable<T> build() {
            return new FunctionTable<>(entries.build());
        }
    }
}
