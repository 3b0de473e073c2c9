package io.squire.be.manifest;

import com.google.common.collect.Iterables;
import com.google.protobuf.ByteString;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.LongToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/** The stable ids of one fragment's rows, deleted ones included. Lance 7 loses some as it makes a set of them. */
public final class RowIds {
    private static final int RANGE = 1;
    private static final int WITH_HOLES = 2;
    private static final int WITH_BITMAP = 3;
    private static final int SORTED = 4;
    private static final int UNSORTED = 5;
    private static final int ABSENT = -1;

    private final List<Run> runs = new ArrayList<>();
    private int rows;
    private long bytes;

    /** The ids as the manifest has them, or else where their file is. */
    public record Source(ByteString inline, ByteString file) {}

    /** Is told where a row is. */
    public interface Finds {
        void found(int position, int offset);
    }

    /** Neighbouring rows, whose ids lie from the first to just before the end. */
    private record Run(long first, long end, int start, LongToIntFunction place) {}

    private RowIds() {}

    public static RowIds read(Storage dataset, Source source) throws IOException {
        Proto file = new Proto(source.file());
        ByteString sequence = source.file().isEmpty()
                ? source.inline()
                : ByteString.copyFrom(dataset.readRange(file.text(1), file.number(2), Math.toIntExact(file.number(3))));
        RowIds ids = new RowIds();
        new Proto(sequence).messages(1).forEach(ids::add);
        return ids;
    }

    /** About how much memory it holds. */
    public long bytes() {
        return bytes + 96L * (runs.size() + 1);
    }

    /** Looks up distinct ids in ascending order. */
    public void locate(long[] ids, Finds finds) {
        for (Run run : runs) {
            int at = Arrays.binarySearch(ids, run.first());
            for (int i = at < 0 ? ~at : at; i < ids.length && ids[i] < run.end(); i++) {
                int place = run.place().applyAsInt(ids[i]);
                if (place != ABSENT) {
                    finds.found(i, run.start() + place);
                }
            }
        }
    }

    private void add(Proto segment) {
        int kind = Iterables.getOnlyElement(segment.fieldNumbers());
        Proto body = segment.message(kind);
        switch (kind) {
            case RANGE -> {
                long first = body.number(1);
                add(first, body.number(2), body.number(2) - first, id -> (int) (id - first));
            }
            case WITH_HOLES -> {
                RoaringBitmap present = RoaringBitmap.bitmapOfRange(0, body.number(2) - body.number(1));
                LongStream.of(numbers(body.message(3))).forEach(hole -> present.remove((int) (hole - body.number(1))));
                addSparse(body, present);
            }
            case WITH_BITMAP -> {
                RoaringBitmap present =
                        BitSetUtil.bitmapOf(BitSet.valueOf(body.bytes(3).asReadOnlyByteBuffer()));
                addSparse(body, present.selectRange(0, body.number(2) - body.number(1)));
            }
            case SORTED, UNSORTED -> addList(numbers(body));
            default -> throw new UncheckedIOException(new IOException("The dataset's row ids are of an unknown form"));
        }
    }

    private void addSparse(Proto range, RoaringBitmap present) {
        long first = range.number(1);
        bytes += present.getLongSizeInBytes();
        add(
                first,
                range.number(2),
                present.getCardinality(),
                id -> present.contains((int) (id - first)) ? present.rank((int) (id - first)) - 1 : ABSENT);
    }

    private void addList(long[] ids) {
        if (ids.length == 0) {
            return;
        }
        long[] sorted = LongStream.of(ids).sorted().toArray();
        int[] places = new int[ids.length];
        for (int place = 0; place < ids.length; place++) {
            places[Arrays.binarySearch(sorted, ids[place])] = place;
        }
        bytes += (long) ids.length * (Long.BYTES + Integer.BYTES);
        add(sorted[0], sorted[ids.length - 1] + 1, ids.length, id -> {
            int at = Arrays.binarySearch(sorted, id);
            return at < 0 ? ABSENT : places[at];
        });
    }

    private void add(long first, long end, long count, LongToIntFunction place) {
        runs.add(new Run(first, end, rows, place));
        rows += Math.toIntExact(count);
    }

    /** A base, and steps from it of two, four or eight bytes. */
    private static long[] numbers(Proto array) {
        int kind = Iterables.getOnlyElement(array.fieldNumbers());
        Proto body = array.message(kind);
        long base = body.number(1);
        ByteBuffer steps = body.bytes(2).asReadOnlyByteBuffer().slice().order(ByteOrder.LITTLE_ENDIAN);
        int width = 1 << kind;
        IntToLongFunction step = switch (width) {
            case Short.BYTES -> at -> Short.toUnsignedLong(steps.getShort(at));
            case Integer.BYTES -> at -> Integer.toUnsignedLong(steps.getInt(at));
            default -> steps::getLong;
        };
        return IntStream.range(0, steps.remaining() / width)
                .mapToLong(i -> base + step.applyAsLong(i * width))
                .toArray();
    }
}
