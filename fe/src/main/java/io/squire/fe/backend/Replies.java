package io.squire.fe.backend;

import io.squire.common.Statuses;
import io.squire.thrift.TStatus;
import io.squire.thrift.TStatusCode;
import java.util.Optional;
import java.util.function.Function;

/** Reads deliveries whose answers carry a status. */
public final class Replies {
    private Replies() {}

    /** The answer, if there is one and its status is OK. */
    public static <T> Optional<T> accepted(Delivery<T> delivery, Function<T, TStatus> status) {
        return withCode(delivery, status, TStatusCode.OK);
    }

    public static <T> Optional<T> withCode(Delivery<T> delivery, Function<T, TStatus> status, TStatusCode code) {
        return delivery instanceof Delivery.Answered<T> answered
                        && status.apply(answered.value()).getStatus_code() == code
                ? Optional.of(answered.value())
                : Optional.empty();
    }

    public static <T> boolean lacksCall(Delivery<T> delivery, Function<T, TStatus> status) {
        return delivery instanceof Delivery.Unsupported
                || withCode(delivery, status, TStatusCode.NOT_IMPLEMENTED_ERROR).isPresent();
    }

    /** Why there is no usable answer. */
    public static <T> String problem(Delivery<T> delivery, Function<T, TStatus> status) {
        if (delivery instanceof Delivery.Answered<T> answered) {
            TStatus given = status.apply(answered.value());
            return Statuses.isOk(given)
                    ? "Backend " + answered.backend() + " gave an incomplete answer"
                    : Statuses.message(given);
        }
        return ((Delivery.Failed<T>) delivery).reason();
    }
}
