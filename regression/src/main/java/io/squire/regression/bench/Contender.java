package io.squire.regression.bench;

import java.io.IOException;
import java.nio.file.Path;

/** Who builds an index. A light peer trains for 10 iterations at sample rate 32. Public only for JMH. */
public enum Contender {
    SQUIRE("Squire"),
    LANCE("Lance"),
    LANCEDB("LanceDB"),
    LANCE_LIGHT("Lance, light"),
    LANCEDB_LIGHT("LanceDB, light"),
    ONE_PINNED("Squire, one pinned BE"),
    TWO_PINNED("Squire, two pinned BEs");

    final String title;

    Contender(String title) {
        this.title = title;
    }

    boolean isLight() {
        return this == LANCE_LIGHT || this == LANCEDB_LIGHT;
    }

    boolean isPeer() {
        return this == LANCE || this == LANCEDB || isLight();
    }

    /** @param limit the seconds after which a peer is stopped; 0 for never */
    Builder start(Workload workload, Path root, double limit) throws IOException {
        return switch (this) {
            case SQUIRE -> SquireBuilder.onAllCores(workload, root);
            case ONE_PINNED -> SquireBuilder.pinned(workload, root, 1);
            case TWO_PINNED -> SquireBuilder.pinned(workload, root, 2);
            case LANCE, LANCE_LIGHT -> PeerBuilder.lance(workload, isLight(), root, limit);
            case LANCEDB, LANCEDB_LIGHT -> PeerBuilder.lanceDb(workload, isLight(), root, limit);
        };
    }
}
