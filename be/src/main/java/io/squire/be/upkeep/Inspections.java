package io.squire.be.upkeep;

import io.squire.be.dataset.Snapshot;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.common.Statuses;
import io.squire.thrift.TDescribeRequest;
import io.squire.thrift.TDescribeResult;
import java.io.IOException;

/** Adds to the answer of {@code lance_describe} what keeping an index takes. */
public final class Inspections {
    private Inspections() {}

    /** Opens no Lance handle, so that watching many tables evicts no cache. */
    public static TDescribeResult ofLatest(Storage dataset, TDescribeRequest request) throws IOException {
        Manifest latest = new Versions(dataset).latest();
        return add(new TDescribeResult(Statuses.ok()).setStamp(latest.stamp()), dataset, latest, request);
    }

    public static TDescribeResult add(TDescribeResult result, Snapshot snapshot, TDescribeRequest request)
            throws IOException {
        if (request.isSetExamine()) {
            Examiner.examine(snapshot, request.getExamine()).ifPresent(result::setExamination);
        }
        return add(result, snapshot.storage(), snapshot.manifest(), request);
    }

    private static TDescribeResult add(
            TDescribeResult result, Storage dataset, Manifest manifest, TDescribeRequest request) throws IOException {
        result.setStable_row_ids(manifest.hasStableRowIds());
        if (request.isWith_health()) {
            result.setHealth(new Healths(dataset, manifest).all(request.isWith_sizes()));
        }
        if (request.isSetExpected()) {
            result.setAbsences(new Absences(dataset, manifest).explain(request.getExpected()));
        }
        return result;
    }
}
