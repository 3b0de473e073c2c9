package io.squire.fe.expr;

import io.squire.fe.result.Value;
import java.time.ZoneId;
import java.util.Optional;

/** A session in Paris, without variables or functions. */
public final class FixedEnvironment implements Environment {
    @Override
    public Value variable(String name, boolean global) {
        return Value.none();
    }

    @Override
    public Optional<Value> function(String name) {
        return Optional.empty();
    }

    @Override
    public ZoneId zone() {
        return ZoneId.of("Europe/Paris");
    }
}
