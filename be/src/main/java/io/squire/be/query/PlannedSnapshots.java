package io.squire.be.query;

import io.squire.be.dataset.Warehouse;
import io.squire.be.error.BackendException;
import io.squire.be.lance.Datasets;
import io.squire.be.lance.Snapshot;
import io.squire.be.lance.WriteAheadLog;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TTableAddress;
import io.squire.thrift.TVersionSelector;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;

/** Compares what a query was planned on with storage. Any difference is STALE_SNAPSHOT, and the frontend plans again. */
final class PlannedSnapshots {
    private PlannedSnapshots() {}

    static Snapshot open(Sources sources, TScanRequest request) throws IOException {
        Datasets datasets = sources.datasets();
        Storage dataset = sources.storages().apply(request.getDataset());
        if (request.isSetAddress()) {
            TTableAddress address = request.getAddress();
            Warehouse warehouse =
                    new Warehouse(dataset.sibling(address.getWarehouse().getUri()), datasets);
            if (!warehouse.names(address.getLevels(), address.getTable(), dataset)) {
                sources.residents().evict(dataset.uri());
                throw stale("The table was moved or removed");
            }
        }
        Snapshot snapshot = datasets.open(dataset, request.getVersion());
        try {
            if (!snapshot.fingerprint().equals(request.getSchema_fingerprint())) {
                throw stale("The table's columns changed");
            }
            TVersionSelector asked = request.getVersion();
            if (asked == null || !(asked.isSetVersion() || asked.isSetTag() || asked.isSetTimestamp_ms())) {
                WriteAheadLog.requireEmpty(snapshot.layout());
            }
        } catch (IOException | RuntimeException e) {
            snapshot.close();
            throw e;
        }
        return snapshot;
    }

    /**
     * Fetches a first page, and then looks at the version again. Lance reads parts of a manifest late, and a dataset
     * that took the path meanwhile has manifests of the same names.
     */
    static TScanPage confirmed(Snapshot snapshot, OpenScan.Fetch fetch) throws IOException {
        TVersionStamp stamp = snapshot.manifest().stamp();
        Versions versions = new Versions(snapshot.storage());
        TScanPage page;
        try {
            page = fetch.page();
        } catch (IOException | RuntimeException e) {
            if (e instanceof BackendException || versions.holds(stamp)) {
                throw e;
            }
            throw stale("The table's version was removed");
        }
        // A version that was only cleaned up after it was read still gave a true answer.
        if (!snapshot.isCertain()
                && versions.read(stamp.getVersion())
                        .filter(now -> !now.stamp().equals(stamp))
                        .isPresent()) {
            throw stale("The table was recreated");
        }
        return page;
    }

    private static BackendException stale(String what) {
        return new BackendException(TStatusCode.STALE_SNAPSHOT, what + " after the query was planned; run it again");
    }
}
