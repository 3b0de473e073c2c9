package io.squire.be.manifest;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.squire.be.proto.RowVersionsPb;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;

/** For each row of a fragment with stable row ids, the version that created it, or that last changed it. */
public final class RowVersions {
    /** What Lance says of a fragment that records none. */
    private static final long UNRECORDED = 1;

    private final NavigableMap<Integer, Long> byFirstOffset = new TreeMap<>(Map.of(0, UNRECORDED));

    public RowVersions(ByteString inline) {
        int offset = 0;
        for (RowVersionsPb.Run run :
                Protos.parse(RowVersionsPb.parser(), inline).getRunsList()) {
            byFirstOffset.put(offset, run.getVersion());
            offset += RowIds.count(run.getOffsets());
        }
    }

    public static ByteString encode(int rows, IntToLongFunction versionAt) {
        RowVersionsPb.Builder runs = RowVersionsPb.newBuilder();
        for (int first = 0, end = 0; first < rows; first = end) {
            long version = versionAt.applyAsLong(first);
            while (end < rows && versionAt.applyAsLong(end) == version) {
                end++;
            }
            runs.addRunsBuilder().setOffsets(RowIds.range(first, end)).setVersion(version);
        }
        return runs.build().toByteString();
    }

    public long at(int offset) {
        return requireNonNull(byFirstOffset.floorEntry(offset)).getValue();
    }
}
