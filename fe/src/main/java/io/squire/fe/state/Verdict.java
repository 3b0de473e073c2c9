package io.squire.fe.state;

import java.util.Locale;

/** The Status of CHECK INDEX. */
public enum Verdict {
    OK,
    LOW_RECALL,
    DAMAGED,
    UNCHECKED;

    boolean isBad() {
        return this == LOW_RECALL || this == DAMAGED;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
