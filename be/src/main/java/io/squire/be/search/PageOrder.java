package io.squire.be.search;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Floats;
import com.google.common.primitives.Longs;
import io.squire.be.exec.Hits;
import io.squire.be.filter.Prefilter;
import io.squire.be.lance.DerivedCache;
import io.squire.be.lance.Snapshot;
import io.squire.be.train.Share;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.thrift.TBase;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializer;

/**
 * Gives the hits of an approximate search one order, from which all its pages are cut. A deeper search finds rows that
 * a shallower one missed, so its first rows are not the earlier pages. Here the order starts with the first page, and
 * each deeper search only appends the rows that are new. A later row can therefore rank better than an earlier one.
 *
 * <p>Any backend can work that order out again. It is also remembered, so that it holds when the pages differ in size
 * or are searched in different ways, as when the index becomes resident.
 */
final class PageOrder implements Ranking {

    /** Each further search is so many times as deep, so that the earlier ones add little to its cost. */
    private static final int GROWTH = 4;

    private final Snapshot snapshot;
    private final Ranking ranking;
    private final TBase<?, ?> search;
    private final Share share;
    private final long firstPage;

    private record Key(String uri, TVersionStamp stamp, HashCode search, Share share, String filter)
            implements DerivedCache.Key<Order> {}

    /** @param depth how many hits were asked for; there may be fewer */
    private record Order(Hits hits, int depth) {

        Order continuedBy(Order deeper) {
            if (deeper.depth <= depth) {
                return this;
            }
            Map<Long, Float> placed = hits.byAddress();
            Hits added = deeper.hits
                    .where(i -> !placed.containsKey(deeper.hits.addresses()[i]))
                    .slice(0, deeper.depth - hits.size());
            return new Order(
                    new Hits(
                            Longs.concat(hits.addresses(), added.addresses()),
                            Floats.concat(hits.ranks(), added.ranks())),
                    deeper.depth);
        }

        long bytes() {
            return (long) (Long.BYTES + Float.BYTES) * hits.size();
        }
    }

    /** @param search all that the ranking depends on, without what differs from page to page */
    PageOrder(Snapshot snapshot, Ranking ranking, TBase<?, ?> search, Share share, long firstPage) {
        this.snapshot = snapshot;
        this.ranking = ranking;
        this.search = search;
        this.share = share;
        this.firstPage = firstPage;
    }

    @Override
    public Hits best(int wanted, Prefilter filter) throws IOException {
        Key key = new Key(snapshot.storage().uri(), snapshot.layout().stamp(), digest(), share, filter.identity());
        // This one runs even if its rows are known, since it is what finds and reports a failing index.
        Order order = extend(key, (int) Math.min(firstPage, wanted), filter);
        long most = Math.max(wanted, Math.min(Search.MAX_ROWS, snapshot.rows()));
        while (order.depth() < wanted) {
            order = extend(key, (int) Math.min(most, (long) GROWTH * order.depth()), filter);
        }
        return order.hits().slice(0, wanted);
    }

    @Override
    public List<String> describe() {
        return ranking.describe();
    }

    @Override
    public List<String> warnings() {
        return ranking.warnings();
    }

    private Order extend(Key key, int depth, Prefilter filter) throws IOException {
        return snapshot.pageOrders()
                .merge(key, new Order(ranking.best(depth, filter), depth), Order::continuedBy, Order::bytes);
    }

    private HashCode digest() throws IOException {
        try {
            return Hashing.murmur3_128().hashBytes(new TSerializer().serialize(search));
        } catch (TException e) {
            throw new IOException(e);
        }
    }
}
