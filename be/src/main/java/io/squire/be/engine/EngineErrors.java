package io.squire.be.engine;

import io.squire.be.error.BackendException;
import io.squire.be.error.Failures;
import io.squire.thrift.TStatusCode;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Words DuckDB's errors for a user, who has never seen the SQL that they quote. */
final class EngineErrors {
    private static final Pattern KINDS = Pattern.compile(
            "^(?:[A-Z][A-Za-z ]* Error: |Attempting to execute an unsuccessful or closed pending query result\\s+Error: )+");

    private final Engine.Limits limits;

    EngineErrors(Engine.Limits limits) {
        this.limits = limits;
    }

    BackendException of(Throwable failure) {
        String message = Failures.explain(failure);
        if (message.contains(RoomCheck.REFUSAL)) {
            return new BackendException(
                    TStatusCode.MEM_LIMIT_EXCEEDED,
                    "A function of this query would build texts or arrays beyond the backend's memory_limit, as happens when a long value is repeated for many rows; shorten that value first, or raise the limit");
        }
        Optional<String> refusal = TextFunction.Refusal.in(message);
        if (refusal.isPresent()) {
            return BackendException.invalid(refusal.get());
        }
        Matcher kinds = KINDS.matcher(message);
        boolean prefixed = kinds.find();
        if (prefixed && kinds.group().contains("Out of Memory")) {
            return new BackendException(
                    TStatusCode.MEM_LIMIT_EXCEEDED,
                    "The joins, groups and sorts on this backend need more than its " + (limits.memoryBytes() >> 20)
                            + " MiB (engine_memory_limit) and " + (limits.spillBytes() >> 20)
                            + " MiB of disk (engine_spill_limit); filter the tables, select fewer columns, add a LIMIT to a sort, or raise the limit");
        }
        String line = message.substring(prefixed ? kinds.end() : 0)
                .lines()
                .findFirst()
                .orElse("");
        return new BackendException(
                TStatusCode.RUNTIME_ERROR, line.replaceAll(" when casting from source column \\w+", ""));
    }
}
