package io.squire.regression.cluster;

import io.squire.be.Backend;
import io.squire.be.BeConfig;
import io.squire.cli.local.LocalCluster;
import io.squire.common.config.Config;
import io.squire.fe.Frontend;
import io.squire.fe.config.FeConfig;
import io.squire.fe.sql.SqlText;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.util.Map;

/** A frontend and a backend inside this process, which saves starting and compiling two more. Workers are child processes as always. */
final class InProcessNodes implements Closeable {
    private final Backend backend;
    private final Frontend frontend;

    InProcessNodes(Path root, Path warehouse, Path points, int residentAfter) throws IOException {
        backend = Backend.start(
                Config.of(
                        BeConfig.KEYS,
                        Map.of(
                                "be_port",
                                "0",
                                "work_dir",
                                root.resolve("be").toString(),
                                "resident_after_searches",
                                String.valueOf(residentAfter),
                                "debug_point_dir",
                                points.toString())),
                Clock.systemUTC());
        frontend = Frontend.start(
                Config.of(
                        FeConfig.KEYS,
                        Map.of(
                                "query_port",
                                "0",
                                "http_port",
                                "0",
                                "edit_log_port",
                                "0",
                                "backends",
                                LocalCluster.HOST + ":" + backend.port(),
                                "meta_dir",
                                root.resolve("fe").toString(),
                                "audit_log_dir",
                                root.resolve("log").toString(),
                                "debug_point_dir",
                                points.toString())),
                Clock.systemUTC());
        try (Sql sql = Sql.connect(LocalCluster.HOST, frontend.queryPort())) {
            sql.run("CREATE CATALOG lance PROPERTIES ('type'='lance', 'warehouse'="
                    + SqlText.quoteString(warehouse.toString()) + ")");
        } catch (SQLException e) {
            close();
            throw new IOException(e);
        }
    }

    int queryPort() {
        return frontend.queryPort();
    }

    String console() {
        return "http://" + LocalCluster.HOST + ":" + frontend.httpPort() + "/";
    }

    @Override
    public void close() {
        try (backend) {
            frontend.close();
        }
    }
}
