package io.squire.regression.fault;

import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Sql;
import io.squire.regression.s3.StoreServer;
import java.sql.SQLException;
import java.util.Optional;

/** A cluster, and the warehouse in which its faults happen. */
record Site(Cluster cluster, String catalog, Storage warehouse) {
    /** @param store empty for the cluster's own folder */
    static Site of(Cluster cluster, Optional<StoreServer> store, String name) throws SQLException {
        if (store.isEmpty()) {
            return new Site(cluster, "lance", new LocalStorage(cluster.warehouse()));
        }
        Storage warehouse = store.get().directory(name);
        try (Sql sql = cluster.connect()) {
            sql.run("CREATE CATALOG lake PROPERTIES ('type'='lance', 'warehouse'='%s', %s)"
                    .formatted(warehouse.uri(), store.get().properties()));
        }
        return new Site(cluster, "lake", warehouse);
    }

    Storage dataset(String table) {
        return warehouse.child(table + ".lance");
    }

    String fullName(String table) {
        return catalog + ".default." + table;
    }
}
