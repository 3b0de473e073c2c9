package io.squire.regression.data;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Other tests rely on these checks, so each must be seen to fail. */
class DamageTest {
    @TempDir
    Path root;

    private Path dataset;
    private OutsideWriter outside;

    @BeforeEach
    void createIndexedDataset() throws IOException {
        dataset = root.resolve("t.lance");
        outside = Table.numbers().inFragmentsOf(50).create(dataset, 100);
        outside.createIndex("i", "x");
    }

    @Test
    void ordinaryWritesAreNoDamage() throws IOException {
        outside.append(100, 120);
        outside.rewriteColumn(Column.bigint("x", row -> -row));
        outside.delete("id < 10");
        outside.compact();
        outside.cleanUp();

        assertThat(Damage.in(dataset)).isEmpty();
    }

    @Test
    void statisticsTellAnIndexedFilterFromAScan() {
        assertThat(Scans.filterUsesIndex(dataset, "x = 5")).isTrue();
        assertThat(Scans.filterUsesIndex(dataset, "y = 5")).isFalse();
    }

    @Test
    void missingIndexFilesOfAnOldVersionAreFound() throws IOException {
        Path files = indexFiles(dataset);
        outside.dropIndex("i");
        MoreFiles.deleteRecursively(files, RecursiveDeleteOption.ALLOW_INSECURE);

        assertThat(Damage.in(dataset)).singleElement().asString().contains("index i has no files");
    }

    @Test
    void missingDataFilesAreFound() throws IOException {
        MoreFiles.deleteDirectoryContents(dataset.resolve("data"), RecursiveDeleteOption.ALLOW_INSECURE);

        assertThat(Damage.in(dataset)).anyMatch(finding -> finding.startsWith("data file"));
    }

    @Test
    void anIndexOfOtherValuesIsFound() throws IOException {
        Path other = root.resolve("other.lance");
        Table.of(Column.bigint("x", row -> 99 - row))
                .inFragmentsOf(50)
                .create(other, 100)
                .createIndex("i", "x");
        Path files = indexFiles(dataset);
        MoreFiles.deleteRecursively(files, RecursiveDeleteOption.ALLOW_INSECURE);
        Files.move(indexFiles(other), files);

        assertThat(Damage.in(dataset)).isNotEmpty();
    }

    private static Path indexFiles(Path dataset) throws IOException {
        return dataset.resolve("_indices").resolve(Iterables.getOnlyElement(Datasets.indexDirectories(dataset)));
    }
}
