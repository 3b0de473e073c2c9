package io.squire.fe.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.squire.common.config.Config;
import io.squire.fe.backend.BackendRole;
import io.squire.fe.config.FeConfig;
import io.squire.fe.state.Account;
import io.squire.fe.state.Change;
import io.squire.fe.state.ClusterState;
import io.squire.fe.state.Image;
import io.squire.fe.state.IndexRule;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.TableName;
import io.squire.fe.state.UserLimit;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The texts here are what format version 1 stored. They must open in every later release. */
class JournalFormatTest {
    private static final String CATALOG = """
            {"id":1,"name":"c","properties":{"type":"lance","warehouse":"/w"},"createMs":5}""";
    private static final String JOB = """
            {"id":7,"revision":5,"creator":"root","createMs":10,"updateMs":20,"deadlineMs":30,\
            "plan":{"table":{"catalog":"c","database":"default","table":"t"},"catalogLocation":["/w","default"],\
            "uri":"/w/t.lance","operation":"REPLACE","name":"Vec","conditional":false,\
            "definition":{"column":["a","v"],"spec":{"kind":"IVF_PQ","properties":{"metric":"dot"}},"policy":{}}},\
            "state":"UNKNOWN","admitted":{"version":3,"timestampNanos":33},"invocations":[\
            {"id":"s","kind":"STAGE","backend":"h:1","epoch":9,"segmentUuid":"u","proof":"WORKER_REPLIED","removedBytes":0},\
            {"id":"m","kind":"COMMIT","backend":"h:1","epoch":9,"proof":"NONE","removedBytes":0}],\
            "settleBase":{"version":4,"timestampNanos":44},"result":{"code":"NO_TRUSTED_RESULT","message":"lost"},\
            "refresh":"NOT_REQUIRED","cleanup":"NOT_REQUIRED","release":{"actor":"root","timeMs":20,"note":"why"},\
            "timeline":[{"timeMs":11,"step":"STAGE"}]}""";

    private static final String DEFINITION = """
            {"column":["v"],"spec":{"kind":"IVF_PQ","properties":{}},"policy":{"maxLagSeconds":60,"targetRecall":0.9}}""";
    private static final String READING = """
            {"timeMs":9,"verdict":"LOW_RECALL","recall":0.8}""";
    private static final String INDEX = """
            {"table":{"catalog":"c","database":"default","table":"t"},"catalogLocation":["/w","default"],\
            "uri":"/w/t.lance","name":"Vec","definition":%1$s,"seenVersion":4,"built":{"definition":%1$s,\
            "resolved":{"kind":"IVF_PQ","properties":{"metric":"l2"}},"format":"1:x","trainedRows":500,"whole":true,\
            "tuning":{"target":0.9,"settings":{"nprobes":8,"refineFactor":2,"ef":0},"recall":0.91},"work":"All"},\
            "attempts":{"job":7,"failures":1,"problem":"lost","nextMs":40},"readings":[%2$s]}""".formatted(DEFINITION, READING);

    private static final String USER = """
            {"id":3,"name":"u","password":{"sha256":"ab","sha1":"cd"},"grants":[\
            {"privilege":"SELECT","scope":{"path":["c","default"]}},{"privilege":"SHOW","scope":{"path":[]}}]}""";

    static Stream<String> records() {
        return Stream.of(
                "{\"type\":\"user\",\"user\":" + USER + "}",
                "{\"type\":\"edit\",\"after\":2,\"change\":{\"type\":\"user_dropped\",\"name\":\"u\"}}",
                "{\"type\":\"in_term\",\"term\":3,\"change\":{\"type\":\"jobs_expired\",\"ids\":[]}}",
                "{\"type\":\"backend\",\"address\":\"h:1\",\"role\":\"DECOMMISSIONED\"}",
                "{\"type\":\"catalog\",\"catalog\":" + CATALOG + "}",
                "{\"type\":\"catalog_dropped\",\"name\":\"c\"}",
                "{\"type\":\"job\",\"job\":" + JOB + "}",
                "{\"type\":\"index_restored\",\"index\":" + INDEX + "}",
                "{\"type\":\"index_policy\",\"index\":" + INDEX + "}",
                "{\"type\":\"index_forgotten\",\"index\":" + INDEX + "}",
                "{\"type\":\"index_checked\",\"index\":" + INDEX + ",\"reading\":" + READING + "}",
                "{\"type\":\"jobs_restored\",\"jobs\":[],\"lastId\":9}",
                "{\"type\":\"jobs_expired\",\"ids\":[1,2]}");
    }

    @ParameterizedTest
    @MethodSource("records")
    void aRecordOpensWhole(String json) throws IOException {
        assertThat(text(read(json, Change.class))).isEqualTo("squire 1\n" + json);
    }

    @Test
    void indexRulesOpenWholeFromRecordsAndFromASnapshot() throws IOException {
        ClusterState state = new ClusterState();
        for (String json : List.of(
                "{\"type\":\"index_rule\",\"rule\":{\"scope\":{\"path\":[\"c\"]},\"name\":\"Vec\",\"column\":[\"v\"],\"using\":\"ANN\",\"properties\":{\"metric\":\"dot\"}}}",
                "{\"type\":\"index_rule\",\"rule\":{\"scope\":{\"path\":[\"c\",\"d\"]},\"name\":\"x\",\"column\":[\"x\"],\"properties\":{}}}",
                "{\"type\":\"index_rule_dropped\",\"scope\":{\"path\":[\"c\",\"d\"]},\"name\":\"X\"}",
                "{\"type\":\"index_rule_exemption\",\"table\":{\"catalog\":\"c\",\"database\":\"d\",\"table\":\"t\"},\"index\":\"vec\"}")) {
            Change change = JournalFormat.read(
                    new ByteArrayInputStream(("squire 3\n" + json).getBytes(StandardCharsets.UTF_8)), Change.class);
            assertThat(text(change)).isEqualTo("squire 3\n" + json);
            state.apply(change);
        }

        ClusterState restored = new ClusterState();
        restored.restore(JournalFormat.read(
                new ByteArrayInputStream(text(state.image()).getBytes(StandardCharsets.UTF_8)), Image.class));

        assertThat(restored.rules().list()).extracting(IndexRule::name).containsExactly("Vec");
        assertThat(restored.rules().asksFor(new TableName("c", "d", "t"), "VEC"))
                .isFalse();
        assertThat(restored.rules().asksFor(new TableName("c", "d", "u"), "VEC"))
                .isTrue();
    }

    @Test
    void aUsersLimitsNeedLevel3OnlyWhileThereAreSome() throws IOException {
        String stored = "squire 3\n{\"type\":\"user\",\"user\":"
                + USER.replaceFirst(
                        "}$", ",\"limits\":{\"MAX_QUERY_INSTANCES\":2,\"MAX_USER_CONNECTIONS\":8,\"QUERY_TIMEOUT\":5}}")
                + "}";
        Change.UserSaved saved = (Change.UserSaved)
                JournalFormat.read(new ByteArrayInputStream(stored.getBytes(StandardCharsets.UTF_8)), Change.class);
        assertThat(text(saved)).isEqualTo(stored);

        Account user = saved.user();
        for (UserLimit limit : UserLimit.values()) {
            user = user.with(limit, Optional.empty());
        }
        assertThat(text(new Change.UserSaved(user))).isEqualTo("squire 1\n{\"type\":\"user\",\"user\":" + USER + "}");
    }

    @Test
    void aSnapshotOpensWhole() throws IOException {
        ClusterState state = new ClusterState();
        state.restore(read(
                "{\"catalogs\":[" + CATALOG + "],\"lastCatalogId\":2,\"jobs\":[" + JOB + "],\"lastJobId\":8,\"users\":["
                        + USER + "],\"lastUserId\":4,\"backends\":{\"h:1\":\"DROPPED\"},\"edits\":9,\"indexes\":["
                        + INDEX + "]}",
                Image.class));

        assertThat(text(state.catalogs().get("c"))).endsWith(CATALOG);
        assertThat(text(state.jobs().find(7).orElseThrow())).endsWith(JOB);
        assertThat(state.backends()).containsExactly(Map.entry("h:1", BackendRole.DROPPED));
        assertThat(text(state.kept().find("/w/t.lance", "vec").orElseThrow())).endsWith(INDEX);
        assertThat(state.edits()).isEqualTo(9);
        assertThat(text(state.users().find("u").orElseThrow())).endsWith(USER);
        assertThat(List.of(
                        state.catalogs().lastId(),
                        state.jobs().lastId(),
                        state.users().lastId()))
                .containsExactly(2L, 8L, 4L);
    }

    @Test
    void aRestoredBackupKeepsTheIndexes(@TempDir Path dir) throws IOException {
        ClusterState before = new ClusterState();
        before.apply(new Change.IndexRestored(read(INDEX, KeptIndex.class)));
        Backups.restore(Backups.write(before.image(), dir, Instant.EPOCH), dir);

        ClusterState after = new ClusterState();
        RaftJournal.open(
                        Config.of(FeConfig.KEYS, Map.of("meta_dir", dir.toString(), "edit_log_port", "0")),
                        Optional.empty(),
                        after)
                .close();

        assertThat(after.kept().list()).hasSize(1).isEqualTo(before.kept().list());
    }

    private static <T> T read(String json, Class<T> type) throws IOException {
        return JournalFormat.read(
                new ByteArrayInputStream(("squire 1\n" + json).getBytes(StandardCharsets.UTF_8)), type);
    }

    private static String text(Object value) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        JournalFormat.write(value, out);
        return out.toString(StandardCharsets.UTF_8);
    }
}
