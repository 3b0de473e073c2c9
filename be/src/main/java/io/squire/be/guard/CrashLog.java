package io.squire.be.guard;

import java.io.IOException;
import java.nio.IntBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Notes in a mapped file which reads are under way, so that after a crash the next start knows its suspects. Thread-safe. */
public final class CrashLog {
    private static final int SLOTS = 4096;
    private static final int MAX_SUSPECTS = 1024;

    private final IntBuffer slots;
    private final Deque<Integer> free = new ConcurrentLinkedDeque<>();
    /** By key, the slots that it was in at a crash. They stay taken until it is cleared. */
    private final Map<Integer, List<Integer>> suspects = new ConcurrentHashMap<>();

    /** One read. */
    public interface Entry extends AutoCloseable {
        @Override
        void close();
    }

    private CrashLog(IntBuffer slots) {
        this.slots = slots;
        for (int slot = 0, kept = 0; slot < slots.capacity(); slot++) {
            if (slots.get(slot) != 0 && kept++ < MAX_SUSPECTS) {
                suspects.computeIfAbsent(slots.get(slot), key -> new ArrayList<>())
                        .add(slot);
            } else {
                release(slot);
            }
        }
    }

    public static CrashLog in(Path file) throws IOException {
        try (FileChannel channel =
                FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            return new CrashLog(channel.map(FileChannel.MapMode.READ_WRITE, 0, SLOTS * Integer.BYTES)
                    .asIntBuffer());
        }
    }

    public static CrashLog none() {
        return new CrashLog(IntBuffer.allocate(0));
    }

    public Entry begin(int key) {
        Integer slot = free.pollFirst();
        if (slot == null) {
            return () -> {};
        }
        slots.put(slot, key | 1);
        return () -> release(slot);
    }

    /** How many reads with this key a crash has cut off. */
    public int crashes(int key) {
        return suspects.getOrDefault(key | 1, List.of()).size();
    }

    public void clear(int key) {
        Optional.ofNullable(suspects.remove(key | 1)).ifPresent(taken -> taken.forEach(this::release));
    }

    private void release(int slot) {
        slots.put(slot, 0);
        free.push(slot);
    }
}
