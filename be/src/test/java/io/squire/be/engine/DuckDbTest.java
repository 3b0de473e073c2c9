package io.squire.be.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class DuckDbTest {
    @TempDir
    Path spill;

    @Test
    void evenSqlThatNoFrontendRendersReachesNoFileOrSetting(@TempDir Path folder) throws Exception {
        Path present = Files.writeString(folder.resolve("present.csv"), "a\n1\n");
        try (Connection database = DuckDb.open(new Engine.Limits(64 << 20, spill, 0, bytes -> true));
                Connection connection = DuckDb.connect(database)) {
            for (String sql : List.of(
                    "SELECT * FROM read_csv('" + present + "')",
                    "COPY (SELECT 1) TO '" + folder.resolve("written.csv") + "'",
                    "ATTACH '" + folder.resolve("attached.db") + "'",
                    "INSTALL '" + present + "'",
                    "LOAD '" + present + "'",
                    "SET memory_limit = '1GB'",
                    "SET enable_external_access = true")) {
                try (Statement statement = connection.createStatement()) {
                    assertThatThrownBy(() -> statement.execute(sql))
                            .as(sql)
                            .isInstanceOf(SQLException.class)
                            .hasMessageContaining("configuration");
                }
            }
        }
        try (Stream<Path> files = Files.list(folder)) {
            assertThat(files).containsExactly(present);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aKilledProcessLeavesNoCopyOfTheNativeLibrary() throws Exception {
        DuckDb.open(new Engine.Limits(64 << 20, spill, 0, bytes -> true)).close();
        assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
                .filteredOn(line -> line.contains("libduckdb_java"))
                .isNotEmpty()
                .allMatch(line -> line.endsWith("(deleted)"));
    }
}
