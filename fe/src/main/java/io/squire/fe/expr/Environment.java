package io.squire.fe.expr;

import io.squire.fe.result.Value;
import java.time.ZoneId;
import java.util.Optional;

/** What an expression or a query may know of its session. */
public interface Environment {
    Value variable(String name, boolean global);

    /** A function without arguments, such as {@code database()}; empty if there is none of this name. */
    Optional<Value> function(String name);

    ZoneId zone();
}
