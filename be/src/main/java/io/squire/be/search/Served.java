package io.squire.be.search;

import java.util.Optional;

/** Notes whether the searches of one query had an index to serve them. */
public final class Served {
    private boolean searched;
    private boolean scanned;

    void note(boolean byScan) {
        searched = true;
        scanned |= byScan;
    }

    /** Empty if nothing was searched. */
    public Optional<Boolean> byScan() {
        return searched ? Optional.of(scanned) : Optional.empty();
    }
}
