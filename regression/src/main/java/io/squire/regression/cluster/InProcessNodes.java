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
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A frontend and a backend inside this process, which saves starting and compiling two more. Workers are child processes as always. */
public final class InProcessNodes implements Closeable {
    private final Backend backend;
    private final Frontend frontend;

    InProcessNodes(Path root, Path warehouse, Path points, int residentAfter) throws IOException {
        backend = startBackend(
                root.resolve("be"),
                Map.of("resident_after_searches", String.valueOf(residentAfter), "debug_point_dir", points.toString()));
        frontend = startFrontend(
                root.resolve("fe"),
                root.resolve("log"),
                List.of(LocalCluster.HOST + ":" + backend.port()),
                Map.of("debug_point_dir", points.toString()));
        try (Sql sql = Sql.connect(LocalCluster.HOST, frontend.queryPort())) {
            sql.run("CREATE CATALOG lance PROPERTIES ('type'='lance', 'warehouse'="
                    + SqlText.quoteString(warehouse.toString()) + ")");
        } catch (SQLException e) {
            close();
            throw new IOException(e);
        }
    }

    /** On a free port, with further settings. */
    public static Backend startBackend(Path workDir, Map<String, String> settings) throws IOException {
        Map<String, String> all = new HashMap<>(settings);
        all.put("be_port", "0");
        all.put("work_dir", workDir.toString());
        return Backend.start(Config.of(BeConfig.KEYS, all), Clock.systemUTC());
    }

    /** On free ports, with further settings. */
    public static Frontend startFrontend(
            Path metaDir, Path auditLogDir, List<String> backends, Map<String, String> settings) throws IOException {
        Map<String, String> all = new HashMap<>(settings);
        List.of("query_port", "http_port", "edit_log_port").forEach(port -> all.put(port, "0"));
        all.put("meta_dir", metaDir.toString());
        all.put("audit_log_dir", auditLogDir.toString());
        all.put("backends", String.join(",", backends));
        return Frontend.start(Config.of(FeConfig.KEYS, all), Clock.systemUTC());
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
