package io.squire.be.segment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShuffleTest {
    private record Row(int partition, long id, byte code) {}

    @ParameterizedTest
    @CsvSource({"0, 3, 5", "1, 1, 1", "100, 1, 7", "100, 300, 10", "1000, 17, 64", "1000, 17, 1000"})
    void rowsComeOutByPartitionAndOtherwiseInOrder(int count, int partitions, int runRows, @TempDir Path directory)
            throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        List<Row> rows = Stream.generate(
                        () -> new Row(random.nextInt(partitions), random.nextLong(), (byte) random.nextInt()))
                .limit(count)
                .toList();
        List<Row> drained = new ArrayList<>();
        try (Shuffle shuffle = new Shuffle(directory, partitions, 3, runRows)) {
            for (Row row : rows) {
                shuffle.add(
                        row.partition(),
                        row.id(),
                        new byte[] {9, (byte) (row.partition() >> 8), (byte) row.partition(), row.code()},
                        1);
            }
            shuffle.drain(bytes -> {
                while (bytes.hasRemaining()) {
                    long id = bytes.getLong();
                    drained.add(new Row(Short.reverseBytes(bytes.getShort()), id, bytes.get()));
                }
            });
            assertThat(shuffle.sizes())
                    .containsExactly(IntStream.range(0, partitions)
                            .mapToLong(partition -> rows.stream()
                                    .filter(row -> row.partition() == partition)
                                    .count())
                            .toArray());
        }
        assertThat(drained)
                .isEqualTo(rows.stream()
                        .sorted(Comparator.comparingInt(Row::partition))
                        .toList());
        assertThat(directory).isEmptyDirectory();
    }
}
