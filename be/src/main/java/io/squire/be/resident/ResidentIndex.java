package io.squire.be.resident;

import static java.util.Objects.requireNonNull;

import io.squire.be.manifest.RowAddress;
import io.squire.be.train.Metric;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.lucene.util.LongHeap;
import org.jspecify.annotations.Nullable;

/** The fragments of a table whose vectors and codes are resident, lent to one query. */
public final class ResidentIndex {
    final CacheRequest.Subject subject;
    final Space space;
    private final SearchKernel kernel;
    private final Map<Integer, ResidentColumn> vectors;
    private final List<Held<Codes>> codes;

    ResidentIndex(
            CacheRequest.Subject subject,
            Space space,
            SearchKernel kernel,
            Map<Integer, ResidentColumn> vectors,
            List<Held<Codes>> codes) {
        this.subject = subject;
        this.space = space;
        this.kernel = kernel;
        this.vectors = vectors;
        this.codes = codes;
    }

    public Map<Integer, ResidentColumn> vectors() {
        return vectors;
    }

    /** Copies the vector of a row in those fragments, unless it is not whole. Returns whether it did. */
    public boolean read(long address, float[] into) {
        return requireNonNull(vectors.get(RowAddress.fragment(address))).read(RowAddress.offset(address), into);
    }

    /**
     * Empty if floats cannot compute with the query.
     *
     * @param manyExcluded see {@link Shortlist#hasManyExcluded}
     * @param passing for a fragment, its rows that may be hits; null for all
     */
    public Optional<Shortlist> near(float[] key, int wanted, int manyExcluded, IntFunction<@Nullable BitSet> passing) {
        float[] query = key.clone();
        double squares = space.prepare(query);
        if (!(squares <= Space.MAX_SQUARES) || (squares > 0 && squares < 1 / Space.MAX_SQUARES)) {
            return Optional.empty();
        }
        space.rotate(query);
        LongHeap partitions = nearestPartitions(query);
        List<Shortlist.Unit> units = codes.stream()
                .map(held -> new Shortlist.Unit(
                        held.group(), held.part(), held.group().mask(passing)))
                .toList();
        return Optional.of(new Shortlist(space, kernel, query, wanted, manyExcluded, units, partitions));
    }

    /** It reads the rotated centroids, which are then in the processor's cache for the partitions that are probed. */
    private LongHeap nearestPartitions(float[] query) {
        LongHeap nearest = new LongHeap(space.centroids.count());
        for (int partition = 0; partition < space.centroids.count(); partition++) {
            float[] centroid = space.rotatedCentroid(partition);
            nearest.push(Shortlist.key(
                    space.metric == Metric.DOT
                            ? -kernel.product(query, centroid, 0)
                            : kernel.squaredDistance(query, centroid, 0),
                    partition));
        }
        return nearest;
    }
}
