package io.squire.fe.query;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.squire.common.Statuses;
import io.squire.common.arrow.Page;
import io.squire.common.arrow.ValueCopier;
import io.squire.thrift.TDistanceForm;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TVectorSearch;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.Float4Vector;

/** Merges the hits that several backends have found in their shares of an index. The last column of each page is the distance. */
final class ShareMerge {
    private ShareMerge() {}

    private record Hit(Page page, int row, float distance) {}

    static boolean ascends(TVectorSearch search) {
        return search.getForm() != TDistanceForm.PRODUCT;
    }

    static TScanPage of(TScanRequest request, List<TScanPage> shares, BufferAllocator allocator) {
        List<Page> pages = shares.stream()
                .map(share -> Page.read(share.getArrow(), allocator))
                .toList();
        try {
            List<Hit> hits = hits(request, pages);
            try (Page merged = Page.allocate(pages.get(0).fields(), hits.size(), allocator)) {
                ValueCopier copier = ValueCopier.plain();
                for (int column = 0; column < merged.fields().size(); column++) {
                    for (int at = 0; at < hits.size(); at++) {
                        copier.copy(
                                merged.column(column),
                                at,
                                hits.get(at).page().column(column),
                                hits.get(at).row());
                    }
                }
                merged.setRows(hits.size());
                return new TScanPage(Statuses.ok())
                        .setLast(true)
                        .setScanned(shares.stream().anyMatch(TScanPage::isScanned))
                        .setRow_count(hits.size())
                        .setArrow(merged.toBytes())
                        .setWarnings(shares.stream()
                                .flatMap(share -> share.getWarnings().stream())
                                .distinct()
                                .toList());
            }
        } finally {
            pages.forEach(Page::close);
        }
    }

    /** Takes the nearest of the shares' next rows each time. Unlike a sort, that keeps the earlier pages as they were. */
    private static List<Hit> hits(TScanRequest request, List<Page> pages) {
        TVectorSearch search = request.getSearch();
        Comparator<Hit> nearest = Comparator.comparingDouble(hit -> ascends(search) ? hit.distance() : -hit.distance());
        List<PeekingIterator<Hit>> shares = pages.stream()
                .map(page -> Iterators.peekingIterator(IntStream.range(0, page.rows())
                        .mapToObj(row ->
                                new Hit(page, row, ((Float4Vector) page.column(request.getColumnsSize())).get(row)))
                        .iterator()))
                .toList();
        return Stream.generate(() -> shares.stream()
                        .filter(Iterator::hasNext)
                        .min(Comparator.comparing(PeekingIterator::peek, nearest))
                        .orElseThrow()
                        .next())
                .limit(pages.stream().mapToInt(Page::rows).sum())
                .toList()
                .stream()
                .skip(search.getOffset())
                .limit(search.getTop_k())
                .sorted(nearest)
                .skip(request.getOffset())
                .limit(request.isSetLimit() ? request.getLimit() : Long.MAX_VALUE)
                .toList();
    }
}
