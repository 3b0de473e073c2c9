package io.squire.be.resident;

import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** A part that is lent to a query, with the fragments that its rows stand for in the query's version. */
public record Held<T>(T part, FragmentGroup group) {
    public static RoaringBitmap fragments(List<? extends Held<?>> all) {
        RoaringBitmap ids = new RoaringBitmap();
        all.forEach(held -> held.group().fragments().forEach(ids::add));
        return ids;
    }
}
