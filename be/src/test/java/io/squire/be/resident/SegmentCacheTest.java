package io.squire.be.resident;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SegmentCacheTest {
    private static final int BYTES = 10_000;
    private static final long ROOM_FOR_TWO = 25_000;

    @TempDir
    Path directory;

    private Instant now = Instant.parse("2030-01-01T00:00:00Z");

    /** Holds the first number of its segment. */
    private record First(long value) implements Part {
        @Override
        public long bytes() {
            return BYTES;
        }

        @Override
        public void close() {}
    }

    @Test
    void aRestartFindsTheSegmentsAndDeletesHalfWrittenFiles() throws IOException {
        assertThat(write(start(), "a", 7)).isTrue();
        Files.createFile(directory.resolve("partial1"));

        SegmentCache restarted = start();
        assertThat(read(restarted, "a")).contains(7L);
        assertThat(read(restarted, "b")).isEmpty();
        assertThat(files()).hasSize(1);
        assertThat(restarted.bytes()).isEqualTo(Files.size(files().get(0)));
    }

    @Test
    void anyDamageIsFoundAndTheSegmentDeleted() throws IOException {
        Random random = new Random(1);
        for (int round = 0; round < 60; round++) {
            assertThat(write(start(), "a", 7)).isTrue();
            Path file = files().get(0);
            byte[] content = Files.readAllBytes(file);
            int at = round < 4 ? round / 2 * (content.length - 1) : random.nextInt(content.length);
            content[at] = (byte) (content[at] ^ 1 << random.nextInt(Byte.SIZE));
            Files.write(file, round % 2 == 0 ? content : Arrays.copyOf(content, at));

            assertThat(read(start(), "a")).as("round %d", round).isEmpty();
            assertThat(files()).isEmpty();
        }
    }

    @Test
    void theLeastRecentlyUsedMakesWayUnlessItIsOpen() throws IOException {
        SegmentCache cache = start();
        assertThat(write(cache, "a", 1) && write(cache, "b", 2)).isTrue();
        assertThat(read(cache, "a")).contains(1L);
        assertThat(write(cache, "c", 3)).isTrue();
        assertThat(List.of("a", "b", "c").stream().filter(part -> cache.has(key(part))))
                .containsExactly("a", "c");

        try (Part a = open(cache, "a").orElseThrow();
                Part c = open(cache, "c").orElseThrow()) {
            assertThat(write(cache, "d", 4)).isFalse();
            assertThat(List.of(a.content(), c.content())).containsExactly(new First(1), new First(3));
        }
        assertThat(write(cache, "d", 4)).isTrue();
        assertThat(cache.bytes()).isLessThan(ROOM_FOR_TWO);
    }

    @Test
    void onlyASegmentInUseOutlastsTheExpiry() throws IOException {
        SegmentCache cache = start();
        assertThat(write(cache, "idle", 1) && write(cache, "open", 2)).isTrue();
        try (Part unused = open(cache, "open").orElseThrow()) {
            now = now.plus(SegmentCache.EXPIRY).plusSeconds(1);
            cache.expire();
            assertThat(cache.has(key("idle"))).isFalse();
            assertThat(read(start(), "open")).contains(2L);
        }
    }

    @Test
    void aFailedWriteLeavesNothing() throws IOException {
        SegmentCache cache = start();
        assertThatThrownBy(() -> cache.write(key("a"), BYTES, Long.MAX_VALUE, out -> {
                    out.write(new byte[100]);
                    throw new IOException("No space left on device");
                }))
                .hasMessageContaining("No space");
        assertThat(files()).isEmpty();
        assertThat(cache.bytes()).isZero();
    }

    @Test
    void aSegmentThatOutgrowsItsEstimateStopsAtTheLimit() throws IOException {
        SegmentCache cache = start();
        assertThatThrownBy(() ->
                        cache.write(key("a"), 100, Long.MAX_VALUE, out -> out.write(new byte[(int) ROOM_FOR_TWO + 1])))
                .hasMessageContaining("room");
        assertThatThrownBy(() -> cache.write(key("a"), 100, 200, out -> out.write(new byte[201])))
                .hasMessageContaining("room");
        assertThat(files()).isEmpty();
        assertThat(cache.bytes()).isZero();
    }

    @Test
    void theSegmentsOfOneTableAreDeletedAfterARestartToo() throws IOException {
        assertThat(write(start(), "a", 1)).isTrue();
        SegmentCache restarted = start();
        restarted.deleteClosed("other");
        assertThat(files()).hasSize(1);
        restarted.deleteClosed("table");
        assertThat(files()).isEmpty();
    }

    private static SegmentCache.Key key(String part) {
        return new SegmentCache.Key("table", part);
    }

    private SegmentCache start() throws IOException {
        return SegmentCache.in(directory, Optional.of(ROOM_FOR_TWO), () -> now);
    }

    private boolean write(SegmentCache cache, String key, long value) throws IOException {
        now = now.plusSeconds(1);
        try (BufferAllocator allocator = new RootAllocator();
                ArrowBuf buffer = Slab.of(allocator, BYTES)) {
            buffer.setLong(0, value);
            try (ArrowRecordBatch batch = new ArrowRecordBatch(0, List.of(), List.of(buffer.slice(0, BYTES)))) {
                return cache.write(key(key), BYTES, Long.MAX_VALUE, out -> {
                    MessageSerializer.serialize(out, new Schema(List.of()));
                    MessageSerializer.serialize(out, batch);
                });
            }
        }
    }

    private Optional<Part> open(SegmentCache cache, String key) {
        now = now.plusSeconds(1);
        return cache.open(
                key(key),
                (schema, batches, allocator) ->
                        new First(batches.get(0).getBuffers().get(0).getLong(0)));
    }

    private Optional<Long> read(SegmentCache cache, String key) {
        Optional<Part> part = open(cache, key);
        part.ifPresent(Part::close);
        return part.map(opened -> ((First) opened.content()).value());
    }

    private List<Path> files() throws IOException {
        return MoreFiles.listFiles(directory);
    }
}
