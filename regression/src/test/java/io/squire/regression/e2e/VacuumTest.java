package io.squire.regression.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import com.google.common.collect.Sets;
import com.google.common.reflect.Reflection;
import io.squire.be.commit.CommitOutcome;
import io.squire.be.manifest.LatestVersions;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.be.table.CloneCache;
import io.squire.be.table.Vacuum;
import io.squire.common.DebugPoints;
import io.squire.regression.cluster.Answer;
import io.squire.regression.cluster.Hold;
import io.squire.regression.cluster.Row;
import io.squire.regression.cluster.Signals;
import io.squire.regression.cluster.Sql;
import io.squire.regression.cluster.Waiting;
import io.squire.regression.data.Column;
import io.squire.regression.data.Damage;
import io.squire.regression.data.Datasets;
import io.squire.regression.data.LaterManifests;
import io.squire.regression.data.OutsideWriter;
import io.squire.regression.data.Scans;
import io.squire.regression.data.Table;
import io.squire.thrift.TLocation;
import io.squire.thrift.TTableRequest;
import io.squire.thrift.TTableStep;
import io.squire.thrift.TVacuum;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;
import org.lance.Ref;

/** A vacuum deletes only what it has just shown to be unneeded. */
class VacuumTest extends UpkeepTest {
    private String vacuum() {
        return "VACUUM " + table + " RETAIN 0 HOURS FORCE";
    }

    /** The files of version 1 hold ten rows, and no later version names them. */
    private OutsideWriter overwritten() throws IOException {
        OutsideWriter outside = Table.numbers().create(dataset, 10);
        outside.overwrite(10, 30);
        return outside;
    }

    private void cloneTo(Path place, long version) {
        try (Dataset source = Datasets.open(dataset)) {
            source.shallowClone(place.toString(), Ref.ofMain(version)).close();
        }
    }

    private void tag(long version) {
        try (Dataset latest = Datasets.open(dataset)) {
            latest.tags().create("kept", version);
        }
    }

    private static int rowsOf(Path place) {
        try (Dataset latest = Datasets.open(place)) {
            return Scans.column(latest, "x").size();
        }
    }

    private List<String> versions() throws SQLException {
        return sql.column(
                "v",
                "SELECT concat(VERSION, ' ', OPERATION, TAGS) AS v FROM information_schema.lance_versions WHERE TABLE_CATALOG = 'lance' AND TABLE_NAME = '"
                        + table + "' ORDER BY VERSION");
    }

    private List<String> files(String directory) throws IOException {
        return new LocalStorage(dataset).list(directory);
    }

    private Path old(String path) throws IOException {
        Files.createDirectories(dataset.resolve(path).getParent());
        return Files.setLastModifiedTime(Files.writeString(dataset.resolve(path), ""), FileTime.fromMillis(0));
    }

    @Test
    void itRemovesWhatItsDryRunListsAndKeepsTagsAndClones() throws Exception {
        OutsideWriter outside = Table.numbers().inFragmentsOf(100).create(dataset, 200);
        tag(1);
        outside.overwrite(200, 400);
        cloneTo(cluster.dataset(table + "_clone"), 2);
        outside.overwrite(400, 600);
        sql.run("OPTIMIZE " + table);
        Path inFlight = Files.writeString(dataset.resolve("data/inflight.lance"), "");
        Path forgotten = old("data/forgotten.lance");

        assertThat(sql.attempt("VACUUM " + table + " RETAIN 0 HOURS").message()).contains("FORCE");
        assertThat(sql.column("path", "VACUUM " + table + " WITH (before_version = 5) DRY RUN"))
                .containsExactly("data/forgotten.lance");
        Map<String, Long> before = new LocalStorage(dataset).sizes("");
        List<String> listed = sql.column("path", "VACUUM " + table + " RETAIN 0 HOURS DRY RUN");
        assertThat(new LocalStorage(dataset).sizes("")).isEqualTo(before);
        Row removed = sql.row(vacuum());

        assertThat(Sets.difference(
                        before.keySet(), new LocalStorage(dataset).sizes("").keySet()))
                .containsExactlyInAnyOrderElementsOf(listed);
        assertThat(removed.cells())
                .containsAllEntriesOf(Map.of(
                        "old_versions",
                        "3",
                        "data_files_removed",
                        "3",
                        "bytes_removed",
                        "" + listed.stream().mapToLong(before::get).sum()));
        assertThat(List.of(inFlight, forgotten)).map(Files::exists).containsExactly(true, false);
        assertThat(versions()).containsExactly("1 overwritekept", "5 rewrite", "6 guard", "7 guard");
        assertThat(sql.row("SELECT sum(x) AS n FROM " + table + "_clone").number("n"))
                .isEqualTo(59_900);
        assertThat(Damage.in(dataset)).isEmpty();
    }

    @Test
    void oneGuardServesUntilTheVersionsAfterItExpire() throws Exception {
        OutsideWriter outside = Table.numbers().create(dataset, 10);
        outside.append(10, 20);
        sql.run(vacuum());
        assertThat(versions()).containsExactly("2 append", "3 guard");

        outside.append(20, 30);
        sql.run(vacuum());
        assertThat(versions()).containsExactly("3 guard", "4 append");

        outside.append(30, 40);
        sql.run(vacuum());
        sql.run(vacuum());
        sql.run(vacuum());
        assertThat(versions()).containsExactly("6 guard");
    }

    @Test
    void oldLeftoversGoAndOtherFilesStay() throws Exception {
        Table.numbers().create(dataset, 10);
        List<String> leftovers = List.of(
                "_versions/18446744073709551613.manifest-" + UUID.randomUUID(),
                "_versions/.tmpA1b2C3",
                "data/.tmpA1b2C3",
                "data/upload.lance#1",
                "_indices/" + UUID.randomUUID() + "/draft/_versions/1.manifest");
        List<String> others =
                List.of("_indices/mine/notes.txt", "data/notes.txt", "data/backup/copy.lance", "_versions/notes");
        for (String path : Stream.concat(leftovers.stream(), others.stream()).toList()) {
            assertThat(old(path)).exists();
        }
        Path young = Files.writeString(dataset.resolve("data/.tmpYoung"), "");

        sql.run(vacuum());

        assertThat(leftovers).noneMatch(path -> Files.exists(dataset.resolve(path)));
        assertThat(others).allMatch(path -> Files.exists(dataset.resolve(path)));
        assertThat(young).exists();
        assertThat(files("_indices")).containsExactly("mine");
    }

    @ParameterizedTest
    @ValueSource(strings = {".snapshots/%s.lance", "%s_no_suffix", "a/b/c/d/e/f/%s.lance", "%s.lance/copies/one"})
    void aCloneThatNoListingShowsKeepsItsFiles(String place) throws Exception {
        overwritten();
        Path clone = cluster.warehouse().resolve(place.formatted(table));
        cloneTo(clone, 1);

        assertThat(sql.row(vacuum()).number("old_versions")).isEqualTo(1);

        assertThat(rowsOf(clone)).isEqualTo(10);
    }

    @Test
    void aBranchKeepsItsFilesAlsoWhenItsStartIsGone() throws Exception {
        overwritten().append(30, 40);
        try (Dataset latest = Datasets.open(dataset)) {
            latest.createBranch("side", Ref.ofMain(1)).close();
        }
        Files.delete(dataset.resolve(
                new Versions(new LocalStorage(dataset)).locate(1).orElseThrow().path()));
        for (String file : files("data")) {
            Files.setLastModifiedTime(dataset.resolve("data/" + file), FileTime.fromMillis(0));
        }

        sql.run(vacuum());

        assertThat(sql.rows("SELECT x FROM " + table + "@branch(side)")).hasSize(10);
    }

    @Test
    void aCloneWithAnUnknownFeatureKeepsEveryFileOfItsOwnSource() throws Exception {
        overwritten();
        Path clone = cluster.dataset(table + "_clone");
        cloneTo(clone, 2);
        LaterManifests.addField(clone);
        Table.numbers().create(cluster.dataset(table + "_other"), 10).overwrite(0, 5);

        sql.run(vacuum());

        assertThat(warnings()).singleElement().asString().contains(clone + " uses a feature of a later Lance");
        assertThat(files("data")).hasSize(2);
        assertThat(sql.row("VACUUM " + table + "_other RETAIN 0 HOURS FORCE").number("data_files_removed"))
                .isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"worker.commit.checked", "worker.vacuum.guarded"})
    void aTagThatAppearsMeanwhileKeepsItsVersion(String step) throws Exception {
        overwritten();
        CompletableFuture<Answer> answer;
        try (Hold hold = cluster.hold(step)) {
            answer = cluster.submit(vacuum());
            hold.awaitReached();
            tag(1);
        }
        assertSucceeded(answer.get());
        assertThat(sql.rows("SELECT x FROM " + table + " FOR VERSION AS OF 1")).hasSize(10);
    }

    /** A program looks for the version, and writes the tag a moment later. */
    @Test
    void aTagThatLandsJustAfterItsVersionWentBringsItBack() throws Exception {
        overwritten();
        tag(1);
        Path tag = dataset.resolve("_refs/tags/kept.json");
        byte[] content = Files.readAllBytes(tag);
        Files.delete(tag);
        CompletableFuture<Answer> answer;
        try (Hold hold = cluster.hold("worker.commit.written")) {
            answer = cluster.submit(vacuum());
            hold.awaitReached();
            assertThat(versions()).noneMatch(version -> version.startsWith("1 "));
            Files.write(tag, content);
        }
        assertSucceeded(answer.get());
        assertThat(sql.rows("SELECT x FROM " + table + " FOR VERSION AS OF 1")).hasSize(10);
    }

    @Test
    void aCloneThatAppearsMeanwhileKeepsItsFiles() throws Exception {
        overwritten();
        Path clone = cluster.dataset(table + "_clone");
        CompletableFuture<Answer> answer;
        try (Hold hold = cluster.hold("worker.vacuum.guarded")) {
            answer = cluster.submit(vacuum());
            hold.awaitReached();
            cloneTo(clone, 1);
        }
        assertSucceeded(answer.get());
        assertThat(rowsOf(clone)).isEqualTo(10);
    }

    @Test
    void aQueryThatBeginsMeanwhileKeepsItsVersion() throws Exception {
        int rows = 60_000;
        // More than all buffers between the backend and this client hold.
        Table.of(Column.text("t", row -> row + "-".repeat(1000)))
                .inFragmentsOf(2000)
                .create(dataset, rows)
                .overwrite(0, 1);
        try (Sql reader = cluster.connect();
                Statement statement = reader.connection().createStatement()) {
            statement.setFetchSize(Integer.MIN_VALUE);
            CompletableFuture<Answer> answer;
            ResultSet result;
            try (Hold hold = cluster.hold("worker.vacuum.guarded")) {
                answer = cluster.submit(vacuum());
                hold.awaitReached();
                result = statement.executeQuery("SELECT t FROM " + table + " FOR VERSION AS OF 1");
            }
            assertSucceeded(answer.get());
            assertThat(versions()).contains("1 overwrite");
            int read = 0;
            while (result.next()) {
                read++;
            }
            assertThat(read).isEqualTo(rows);
        }
        Waiting.forThe("end of the query").until(() -> sql.row(vacuum()).number("data_files_removed") == 30);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"worker.commit.begin", "worker.commit.write", "worker.vacuum.guarded", "worker.vacuum.sweep"})
    void aTableThatIsCreatedAnewMeanwhileLosesNothing(String step) throws Exception {
        OutsideWriter outside = overwritten();
        CompletableFuture<Answer> answer;
        Map<String, Long> files;
        try (Hold hold = cluster.hold(step)) {
            answer = cluster.submit(vacuum());
            hold.awaitReached();
            outside.recreate(Table.numbers(), 0, 5).overwrite(5, 10);
            files = new LocalStorage(dataset).sizes("");
        }
        assertSucceeded(answer.get());
        assertThat(new LocalStorage(dataset).sizes("")).isEqualTo(files);
    }

    @Test
    void anInterruptedRunIsFinishedWithAllItsFiles() throws Exception {
        overwritten();
        try (Hold hold = cluster.hold("worker.commit.written")) {
            CompletableFuture<Answer> unused = cluster.submit(vacuum());
            Signals.kill(hold.awaitReached());
        }
        jobs.await("State", "COMMITTED");
        assertThat(files("data")).hasSize(1);
        assertThat(files("_versions")).allMatch(name -> name.endsWith(".manifest") || name.endsWith(".json"));
    }

    @Test
    void aCloneThatStorageFailsToReadKeepsItsFiles(@TempDir Path folder) throws Exception {
        Storage warehouse = new LocalStorage(folder);
        Storage source = warehouse.child("source.lance");
        Storage clone = warehouse.child("clone.lance");
        OutsideWriter outside = Table.numbers().create(source, 10);
        try (Dataset first = Datasets.open(source)) {
            first.shallowClone(clone.uri(), Ref.ofMain(1)).close();
        }
        outside.overwrite(10, 20);
        Storage failing = Reflection.newProxy(Storage.class, (proxy, method, arguments) -> {
            if (method.getName().equals("read")) {
                throw new IOException("no answer from storage");
            }
            return method.invoke(clone, arguments);
        });
        Storage around = Reflection.newProxy(
                Storage.class,
                (proxy, method, arguments) -> method.getName().equals("child") && arguments[0].equals("clone.lance")
                        ? failing
                        : method.invoke(warehouse, arguments));
        TTableRequest request = new TTableRequest()
                .setAdmitted(new Versions(source).latest().stamp())
                .setStep(TTableStep.vacuum(new TVacuum(Long.MAX_VALUE, Long.MAX_VALUE, List.of(), new TLocation(""))));

        assertThatThrownBy(() -> new Vacuum(
                                source,
                                around,
                                new CloneCache(new LatestVersions(Ticker.systemTicker())),
                                request,
                                InstantSource.fixed(Instant.EPOCH),
                                DebugPoints.NONE)
                        .run(() -> true, guard -> new CommitOutcome.Committed(3)))
                .hasMessage("no answer from storage");
        assertThat(source.list("data")).hasSize(2);
    }

    @Test
    void settingARetentionSaysWhatWillBeDeleted() throws Exception {
        OutsideWriter outside = overwritten();
        outside.append(30, 40);
        outside.append(40, 50);
        tag(2);
        String alter = "ALTER TABLE " + table + " SET UPKEEP ";
        try {
            sql.run(alter + "('retain'='7d')");
            assertThat(warnings())
                    .singleElement()
                    .asString()
                    .contains("deletes for good", "for 7d", "Now that is 0 versions", "DRY RUN");
            sql.run(alter + "('compact'='false')");
            assertThat(warnings()).isEmpty();
            Row preview = sql.row(alter + "('retain'='0s', 'dry_run'='true') FORCE");
            assertThat(preview.number("old_versions")).isEqualTo(2);
            assertThat(stated()).containsExactly("false 7d");
            sql.run(alter + "('retain'='0s') FORCE");
            assertThat(warnings())
                    .singleElement()
                    .asString()
                    .contains("Now that is 2 versions and " + preview.get("bytes_removed") + " bytes, in 1 table.");
        } finally {
            sql.run("ALTER TABLE " + table + " UNSET UPKEEP");
        }
    }

    @Test
    void clearingARetentionThatOverrulesAWiderOneSaysWhatWillBeDeleted() throws Exception {
        Path warehouse = Files.createDirectories(cluster.warehouse().resolveSibling(table));
        Table.numbers().create(warehouse.resolve("kept.lance"), 10).overwrite(10, 30);
        sql.run("CREATE CATALOG %s PROPERTIES ('type'='lance', 'warehouse'='%s')".formatted(table, warehouse));
        try {
            String kept = "ALTER TABLE " + table + ".`default`.kept ";
            sql.run(kept + "SET UPKEEP ('retain'='off')");
            sql.run("ALTER CATALOG " + table + " SET UPKEEP ('retain'='0s') FORCE");
            assertThat(warnings()).singleElement().asString().contains("0 versions and 0 bytes, in 0 tables");
            assertThat(sql.rows(kept + "SET UPKEEP ('compact'='true', 'dry_run'='true')"))
                    .isEmpty();
            assertThat(sql.row(kept + "SET UPKEEP ('retain'='', 'dry_run'='true')")
                            .cells())
                    .containsEntry("retain_seconds", "0")
                    .containsEntry("old_versions", "1");
            sql.run(kept + "UNSET UPKEEP");
            assertThat(warnings()).singleElement().asString().contains("for 0s", "Now that is 1 version and");
        } finally {
            Waiting.forThe("end of its jobs")
                    .until(() -> sql.attempt("DROP CATALOG " + table).code() == Answer.OK);
        }
    }

    @Test
    void aSummaryGivesTheVersionsAndBytesThatThenGo() throws Exception {
        OutsideWriter outside = overwritten();
        outside.append(30, 40);
        outside.append(40, 50);
        tag(3);
        assertThat(sql.row("VACUUM " + table + " WITH (summary = true) DRY RUN").cells())
                .containsEntry("retain_seconds", "604800")
                .containsEntry("old_versions", "0")
                .containsEntry("newest_version", "NULL");
        assertThat(sql.attempt(vacuum() + " WITH (summary = true)").message()).contains("add DRY RUN");

        Row summary = sql.row(vacuum() + " WITH (summary = true) DRY RUN");

        assertThat(summary.cells()).containsEntry("oldest_version", "1").containsEntry("newest_version", "2");
        assertThat(sql.row(vacuum()).cells())
                .containsEntry("old_versions", summary.get("old_versions"))
                .containsEntry("bytes_removed", summary.get("bytes_removed"));
    }

    @Test
    void noVacuumIsAdvisedForAVersionThatATagKeeps() throws Exception {
        overwritten();
        tag(1);
        sql.run("ALTER TABLE " + table + " SET UPKEEP ('retain'='0s') FORCE");
        try {
            assertThat(sql.row(
                                    "SELECT * FROM information_schema.lance_tables WHERE TABLE_CATALOG = 'lance' AND TABLE_NAME = '"
                                            + table + "'")
                            .cells())
                    .containsEntry("STATUS", "ok")
                    .containsEntry("ADVICE", "");
        } finally {
            sql.run("ALTER TABLE " + table + " UNSET UPKEEP");
        }
    }

    private List<String> stated() throws SQLException {
        return sql.column(
                "p",
                "SELECT concat(COMPACT, ' ', RETAIN) p FROM information_schema.lance_policies WHERE TABLE_NAME = '"
                        + table + "'");
    }
}
