package io.squire.be.upkeep;

import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.thrift.TAbsence;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Finds in a dataset's history why an index is gone. Only evidence counts, since a wrong guess would undo a drop. */
public final class Absences {
    private static final int MAX_STEPS = 10_000;

    private final Versions versions;
    private final Manifest latest;

    public Absences(Storage storage, Manifest latest) {
        this.versions = new Versions(storage);
        this.latest = latest;
    }

    /** Takes a version that still had each index, and leaves out the indexes that exist. */
    public Map<String, TAbsence> explain(Map<String, Long> expected) throws IOException {
        Map<String, TAbsence> absences = new HashMap<>();
        for (Map.Entry<String, Long> index : expected.entrySet()) {
            if (latest.segmentsOf(index.getKey()).isEmpty()) {
                absences.put(index.getKey(), explain(index.getKey(), index.getValue()));
            }
        }
        return absences;
    }

    private TAbsence explain(String index, long seen) throws IOException {
        Manifest without = latest;
        for (int step = 0; step < MAX_STEPS; step++) {
            long before = without.stamp().getVersion() - 1;
            if (before == 0) {
                return TAbsence.OVERWRITTEN;
            }
            Optional<Manifest> earlier = versions.read(before);
            if (earlier.isEmpty()) {
                return before == seen ? removedBy(without) : TAbsence.UNKNOWN;
            }
            if (!earlier.get().segmentsOf(index).isEmpty()) {
                return removedBy(without);
            }
            without = earlier.get();
        }
        return TAbsence.UNKNOWN;
    }

    private static TAbsence removedBy(Manifest version) {
        return switch (version.transaction().operation()) {
            case OVERWRITE, RESTORE -> TAbsence.OVERWRITTEN;
            case CREATE_INDEX -> TAbsence.DROPPED;
            default -> TAbsence.UNKNOWN;
        };
    }
}
