package io.squire.regression.stub;

import static java.util.Objects.requireNonNull;

import io.squire.common.Statuses;
import io.squire.thrift.THeartbeatResult;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TStatusCode;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** How a {@link StubBackend} treats one method. The constants are backends met in a rolling upgrade or on a bad day. */
@FunctionalInterface
public interface Behaviour {
    Behaviour FORWARD = Exchange::forward;

    /** A release from before the method existed. */
    Behaviour LACKS_METHOD = exchange -> {
        throw new TApplicationException(TApplicationException.UNKNOWN_METHOD, "Invalid method name");
    };

    /** The heartbeat of a release from before backends named their methods. */
    Behaviour NAMES_NO_METHODS = exchange -> ((THeartbeatResult) requireNonNull(exchange.forward())).setMethods(null);

    /** Doris's own backend, whose {@code lance_index_mutate} is a stub. */
    Behaviour MUTATE_NOT_IMPLEMENTED = exchange ->
            new TLanceIndexMutationResult(Statuses.error(TStatusCode.NOT_IMPLEMENTED_ERROR, "not implemented"));

    /** Closes the connection without doing anything. */
    Behaviour DROPS_CONNECTION = exchange -> {
        exchange.cutAnswerAt(0);
        return null;
    };

    /** Does the work, and closes the connection halfway through the answer. */
    Behaviour ANSWERS_IN_PART = exchange -> {
        exchange.cutAnswerAt(0.5);
        return exchange.forward();
    };

    /** The answer to send; null for a method without one. */
    @Nullable
    Object answer(Exchange exchange) throws TException;

    static Behaviour answers(Object answer) {
        return exchange -> answer;
    }
}
