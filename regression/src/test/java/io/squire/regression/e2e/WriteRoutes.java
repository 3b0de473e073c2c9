package io.squire.regression.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.squire.regression.cluster.Cluster;
import io.squire.regression.cluster.Sql;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;

/** Sends one table's requests as LanceDB's client would, but with any body. */
record WriteRoutes(Cluster cluster, String table, String key) {

    static WriteRoutes of(Cluster cluster, Sql sql, String table) throws SQLException {
        return new WriteRoutes(
                cluster, table, sql.row("CREATE API KEY " + table).get("ApiKey"));
    }

    /** An Arrow IPC stream of the columns id and s, in batches of one row. */
    static byte[] stream(String... texts) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (BufferAllocator allocator = new RootAllocator();
                VectorSchemaRoot batch =
                        VectorSchemaRoot.of(new BigIntVector("id", allocator), new VarCharVector("s", allocator));
                ArrowStreamWriter writer = new ArrowStreamWriter(batch, null, bytes)) {
            for (int row = 0; row < texts.length; row++) {
                batch.allocateNew();
                ((BigIntVector) batch.getVector(0)).setSafe(0, row);
                ((VarCharVector) batch.getVector(1)).setSafe(0, texts[row].getBytes(UTF_8));
                batch.setRowCount(1);
                writer.writeBatch();
            }
        }
        return bytes.toByteArray();
    }

    /** The status and the body of the answer. */
    String post(String route, String requestId, byte[] body) throws IOException, InterruptedException {
        HttpResponse<String> answer = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .build()
                .send(
                        HttpRequest.newBuilder(
                                        URI.create(cluster.console()).resolve("/v1/table/" + table + "/" + route))
                                .header("x-api-key", key)
                                .header("x-lancedb-database", "lance")
                                .header("x-request-id", requestId)
                                .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
        return answer.statusCode() + " " + answer.body();
    }

    String increment(String requestId) throws IOException, InterruptedException {
        return post("update/", requestId, "{\"updates\": [[\"id\", \"id + 1\"]]}".getBytes(UTF_8));
    }
}
