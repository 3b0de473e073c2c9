package io.squire.common;

import java.util.Optional;
import java.util.stream.Stream;

/** The values of {@code lance_error_code} in a mutation's result. */
public enum LanceErrorCode {
    OK(0),
    INVALID_ARGUMENT(1),
    IO(2),
    NOT_FOUND(3),
    DATASET_ALREADY_EXISTS(4),
    INDEX(5),
    INTERNAL(6),
    NOT_SUPPORTED(7),
    COMMIT_CONFLICT(8),
    PANIC(9);

    private final int number;

    LanceErrorCode(int number) {
        this.number = number;
    }

    public int number() {
        return number;
    }

    public static Optional<LanceErrorCode> of(int number) {
        return Stream.of(values()).filter(code -> code.number == number).findFirst();
    }
}
