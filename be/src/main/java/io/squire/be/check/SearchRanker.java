package io.squire.be.check;

import io.squire.be.check.Neighbours.Probe;
import io.squire.thrift.TSearchSettings;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Ranks by one search for each query, which suits any type of index. */
record SearchRanker(ProbeSearch search, List<Probe> probes) implements Ranker {
    @Override
    public List<Ranks> rank(int nprobes, int width) {
        TSearchSettings settings = new TSearchSettings().setNprobes(nprobes).setEf(width);
        return IntStream.range(0, probes.size())
                .parallel()
                .mapToObj(query -> new Ranks(query, ahead(probes.get(query), settings, width)))
                .toList();
    }

    private int[] ahead(Probe probe, TSearchSettings settings, int width) {
        // One more, since the query's own row takes a place.
        List<Boolean> hits = search.hits(probe, settings, width + 1).entrySet().stream()
                .filter(hit -> hit.getKey() != probe.row())
                .map(Map.Entry::getValue)
                .toList();
        return IntStream.range(0, hits.size())
                .filter(hits::get)
                .limit(probe.nearest().size())
                .toArray();
    }
}
