package io.squire.fe.state;

import io.squire.thrift.TVersionStamp;

/** The journal's form of a {@link TVersionStamp}. */
public record DatasetVersion(long version, long timestampNanos) {
    public static DatasetVersion of(TVersionStamp stamp) {
        return new DatasetVersion(stamp.getVersion(), stamp.getTimestamp_nanos());
    }

    public TVersionStamp stamp() {
        return new TVersionStamp(version, timestampNanos);
    }
}
