package io.squire.be.segment;

import java.io.IOException;

/** Storage gave a file's bytes, but they are not what was expected. */
public final class UnknownFormatException extends IOException {
    private static final long serialVersionUID = 1;

    UnknownFormatException(String message) {
        super(message);
    }
}
