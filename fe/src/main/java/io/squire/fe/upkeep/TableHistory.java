package io.squire.fe.upkeep;

import io.squire.fe.state.TableName;
import io.squire.thrift.TFragmentEntry;
import java.util.ArrayList;
import java.util.List;

/** How a table's shape has changed. A long past is thinned out, so that it stays in view. */
public final class TableHistory {
    static final int MAX_POINTS = 128;

    private final List<Point> points = new ArrayList<>();
    private long spacingMs = 1000;

    public record Point(TableName table, long timeMs, int fragments, long rows, long dataBytes) {
        static Point of(TableName table, long timeMs, List<TFragmentEntry> fragments) {
            return new Point(
                    table,
                    timeMs,
                    fragments.size(),
                    fragments.stream().mapToLong(TFragmentEntry::getRows).sum(),
                    fragments.stream().mapToLong(TFragmentEntry::getBytes).sum());
        }
    }

    /** The last point is always the latest, however close to the one before. */
    void add(Point point) {
        int size = points.size();
        if (size >= 2 && points.get(size - 1).timeMs() - points.get(size - 2).timeMs() < spacingMs) {
            points.remove(size - 1);
        } else if (size == MAX_POINTS) {
            for (int i = size - 1; i > 0; i -= 2) {
                points.remove(i);
            }
            spacingMs *= 2;
        }
        points.add(point);
    }

    /** Oldest first. */
    List<Point> points() {
        return List.copyOf(points);
    }
}
