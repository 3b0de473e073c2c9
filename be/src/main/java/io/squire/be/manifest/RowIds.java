package io.squire.be.manifest;

import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import io.squire.be.proto.FilePartPb;
import io.squire.be.proto.RowIdsPb;
import io.squire.be.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.LongToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/** The stable ids of one fragment's rows, deleted ones included. Lance 7 loses some as it makes a set of them. */
public final class RowIds {

    private static final int ABSENT = -1;

    private final List<Run> runs = new ArrayList<>();
    private int rows;
    private long bytes;

    /** The ids as the manifest has them, or else where their file is. */
    public record Source(ByteString inline, FilePartPb file) {}

    /** Is told where a row is. */
    public interface Finds {
        void found(int position, int offset);
    }

    /** Neighbouring rows, whose ids lie from the first to just before the end. */
    private record Run(long first, long end, int start, LongToIntFunction place, IntToLongFunction id) {}

    private RowIds() {}

    public static RowIds read(Storage dataset, Source source) throws IOException {
        ByteString sequence = source.file().getPath().isEmpty()
                ? source.inline()
                : Protos.read(dataset, source.file().getPath(), source.file());
        RowIds ids = new RowIds();
        Protos.parse(RowIdsPb.parser(), sequence).getRunsList().forEach(ids::add);
        return ids;
    }

    /** The inline form of some ids. */
    public static ByteString encode(long[] ids) {
        RowIdsPb.Builder sequence = RowIdsPb.newBuilder();
        if (IntStream.range(1, ids.length).allMatch(i -> ids[i] == ids[i - 1] + 1)) {
            return sequence.addRuns(range(ids[0], ids[0] + ids.length)).build().toByteString();
        }
        long least = Longs.min(ids);
        boolean narrow = Longs.max(ids) - least <= Integer.MAX_VALUE;
        ByteBuffer steps = ByteBuffer.allocate(ids.length * (narrow ? Integer.BYTES : Long.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN);
        RowIdsPb.Numbers.Builder numbers = sequence.addRunsBuilder().getUnsortedBuilder();
        if (narrow) {
            LongStream.of(ids).forEach(id -> steps.putInt((int) (id - least)));
            numbers.getOfFourBuilder().setBase(least).setSteps(ByteString.copyFrom(steps.flip()));
        } else {
            LongStream.of(ids).forEach(steps::putLong);
            numbers.getOfEightBuilder().setSteps(ByteString.copyFrom(steps.flip()));
        }
        return sequence.build().toByteString();
    }

    static RowIdsPb.Run range(long first, long end) {
        return RowIdsPb.Run.newBuilder()
                .setRange(RowIdsPb.Range.newBuilder().setFirst(first).setEnd(end))
                .build();
    }

    static int count(RowIdsPb.Run run) {
        RowIds ids = new RowIds();
        ids.add(run);
        return ids.rows;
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

    public long at(int offset) {
        int found = Collections.binarySearch(Lists.transform(runs, Run::start), offset);
        Run run = runs.get(found < 0 ? ~found - 1 : found);
        return run.id().applyAsLong(offset - run.start());
    }

    private void add(RowIdsPb.Run run) {
        switch (run.getFormCase()) {
            case RANGE -> {
                long first = run.getRange().getFirst();
                add(
                        first,
                        run.getRange().getEnd(),
                        run.getRange().getEnd() - first,
                        id -> (int) (id - first),
                        place -> first + place);
            }
            case WITH_HOLES -> {
                RowIdsPb.Range range = run.getWithHoles();
                RoaringBitmap present = RoaringBitmap.bitmapOfRange(0, range.getEnd() - range.getFirst());
                LongStream.of(numbers(Protos.parse(RowIdsPb.Numbers.parser(), range.getGaps())))
                        .forEach(hole -> present.remove((int) (hole - range.getFirst())));
                addSparse(range, present);
            }
            case WITH_BITMAP -> {
                RowIdsPb.Range range = run.getWithBitmap();
                addSparse(
                        range,
                        BitSetUtil.bitmapOf(BitSet.valueOf(range.getGaps().asReadOnlyByteBuffer()))
                                .selectRange(0, range.getEnd() - range.getFirst()));
            }
            case SORTED -> addList(numbers(run.getSorted()));
            case UNSORTED -> addList(numbers(run.getUnsorted()));
            case FORM_NOT_SET -> throw unknownForm();
        }
    }

    private static UncheckedIOException unknownForm() {
        return new UncheckedIOException(new IOException("The dataset's row ids are of an unknown form"));
    }

    private void addSparse(RowIdsPb.Range range, RoaringBitmap present) {
        long first = range.getFirst();
        bytes += present.getLongSizeInBytes();
        add(
                first,
                range.getEnd(),
                present.getCardinality(),
                id -> present.contains((int) (id - first)) ? present.rank((int) (id - first)) - 1 : ABSENT,
                place -> first + present.select(place));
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
        bytes += (long) ids.length * (2 * Long.BYTES + Integer.BYTES);
        add(
                sorted[0],
                sorted[ids.length - 1] + 1,
                ids.length,
                id -> {
                    int at = Arrays.binarySearch(sorted, id);
                    return at < 0 ? ABSENT : places[at];
                },
                place -> ids[place]);
    }

    private void add(long first, long end, long count, LongToIntFunction place, IntToLongFunction id) {
        if (count > 0) {
            runs.add(new Run(first, end, rows, place, id));
        }
        rows += Math.toIntExact(count);
    }

    /** A base, and steps from it of two, four or eight bytes. */
    private static long[] numbers(RowIdsPb.Numbers array) {
        RowIdsPb.Steps body = switch (array.getWidthCase()) {
            case OF_TWO -> array.getOfTwo();
            case OF_FOUR -> array.getOfFour();
            case OF_EIGHT -> array.getOfEight();
            case WIDTH_NOT_SET -> throw unknownForm();
        };
        long base = body.getBase();
        ByteBuffer steps = body.getSteps().asReadOnlyByteBuffer().slice().order(ByteOrder.LITTLE_ENDIAN);
        int width = 1 << array.getWidthCase().getNumber();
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
