package io.squire.be.upkeep;

import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.TransactionPb.OperationCase;
import io.squire.be.storage.Storage;
import io.squire.thrift.TAbsence;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TOverwrite;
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
    public void explain(Map<String, Long> expected, TDescribeResult result) throws IOException {
        result.setAbsences(new HashMap<>());
        for (Map.Entry<String, Long> index : expected.entrySet()) {
            if (latest.segmentsOf(index.getKey()).isEmpty()) {
                Optional<Manifest> removal = firstWithout(index.getKey(), index.getValue());
                TAbsence absence = removal.map(Absences::removedBy).orElse(TAbsence.UNKNOWN);
                result.putToAbsences(index.getKey(), absence);
                removal.filter(version -> absence == TAbsence.OVERWRITTEN && !isFirst(version))
                        .ifPresent(version -> result.putToOverwrites(
                                index.getKey(),
                                new TOverwrite(
                                        version.stamp().getVersion(),
                                        version.transaction().operation() == OperationCase.RESTORE)));
            }
        }
    }

    /** The version since which the index has been missing, if history shows it. */
    private Optional<Manifest> firstWithout(String index, long seen) throws IOException {
        Manifest without = latest;
        for (int step = 0; step < MAX_STEPS; step++) {
            if (isFirst(without)) {
                return Optional.of(without);
            }
            long before = without.stamp().getVersion() - 1;
            Optional<Manifest> earlier = versions.read(before);
            if (earlier.isEmpty()) {
                return before == seen ? Optional.of(without) : Optional.empty();
            }
            if (!earlier.get().segmentsOf(index).isEmpty()) {
                return Optional.of(without);
            }
            without = earlier.get();
        }
        return Optional.empty();
    }

    private static boolean isFirst(Manifest version) {
        return version.stamp().getVersion() == 1;
    }

    private static TAbsence removedBy(Manifest version) {
        if (isFirst(version)) {
            return TAbsence.OVERWRITTEN;
        }
        return switch (version.transaction().operation()) {
            case OVERWRITE, RESTORE -> TAbsence.OVERWRITTEN;
            case CREATE_INDEX -> TAbsence.DROPPED;
            default -> TAbsence.UNKNOWN;
        };
    }
}
