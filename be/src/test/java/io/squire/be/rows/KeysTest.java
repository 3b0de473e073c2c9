package io.squire.be.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeysTest {

    @ParameterizedTest
    @ValueSource(strings = {"number", "text", "number text"})
    void aJoinFindsExactlyThePairsOfEqualKeysWithoutNull(String names) throws IOException {
        Random random = new Random(names.hashCode());
        List<String> columns = Splitter.on(' ').splitToList(names);
        for (int trial = 0; trial < 50; trial++) {
            try (BufferAllocator allocator = new RootAllocator();
                    VectorSchemaRoot left = rows(random, allocator);
                    VectorSchemaRoot right = rows(random, allocator)) {
                Set<List<Integer>> expected = new HashSet<>();
                for (int i = 0; i < left.getRowCount(); i++) {
                    for (int j = 0; j < right.getRowCount(); j++) {
                        if (!key(left, columns, i).contains(null)
                                && key(left, columns, i).equals(key(right, columns, j))) {
                            expected.add(List.of(i, j));
                        }
                    }
                }
                List<List<Integer>> found = new ArrayList<>();

                keys(left, columns).join(keys(right, columns), (own, other) -> found.add(List.of(own, other)));

                assertThat(found)
                        .hasSameSizeAs(expected)
                        .allMatch(expected::contains)
                        .doesNotHaveDuplicates();
            }
        }
    }

    private static List<@Nullable Object> key(VectorSchemaRoot rows, List<String> columns, int row) {
        return Lists.transform(columns, name -> rows.getVector(name).getObject(row));
    }

    private static Keys keys(VectorSchemaRoot rows, List<String> columns) {
        Keys keys = new Keys(rows.getRowCount());
        IntStream.range(0, rows.getRowCount())
                .forEach(row -> keys.set(row, Lists.transform(columns, rows::getVector), row));
        return keys;
    }

    /** The numbers differ only in their highest or their lowest bits. */
    private static VectorSchemaRoot rows(Random random, BufferAllocator allocator) {
        BigIntVector numbers = new BigIntVector("number", allocator);
        VarCharVector texts = new VarCharVector("text", allocator);
        int count = random.nextInt(40);
        for (int row = 0; row < count; row++) {
            if (random.nextInt(8) > 0) {
                numbers.setSafe(row, Long.rotateRight(random.nextInt(8), 1));
                texts.setSafe(row, "a".repeat(random.nextInt(4)).getBytes(UTF_8));
            }
        }
        VectorSchemaRoot rows = VectorSchemaRoot.of(numbers, texts);
        rows.setRowCount(count);
        return rows;
    }
}
