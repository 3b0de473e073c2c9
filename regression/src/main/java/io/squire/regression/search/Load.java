package io.squire.regression.search;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Searches by clients that each send the next one as soon as they have an answer. Adds up over several turns. */
final class Load {
    static final int QUERIES = 500;

    private final List<Searcher> clients;
    private final List<Long> nanos = new ArrayList<>();
    private final Stopwatch running = Stopwatch.createUnstarted();
    private final AtomicInteger next = new AtomicInteger();

    Load(List<Searcher> clients) {
        this.clients = clients;
    }

    /** Any search that fails or comes back short ends the run. */
    void run(ExecutorService threads, Duration length) throws InterruptedException, ExecutionException {
        running.start();
        long end = System.nanoTime() + length.toNanos();
        List<Callable<List<Long>>> work = Lists.transform(clients, client -> () -> searchUntil(client, end));
        for (Future<List<Long>> done : threads.invokeAll(work)) {
            nanos.addAll(done.get());
        }
        running.stop();
    }

    int searches() {
        return nanos.size();
    }

    double millisAt(int percentile) {
        return Quantiles.percentiles().index(percentile).compute(nanos) / 1e6;
    }

    double perSecond() {
        return nanos.size() * 1e9 / (double) running.elapsed().toNanos();
    }

    private List<Long> searchUntil(Searcher client, long end) throws Exception {
        List<Long> times = new ArrayList<>();
        for (long start = System.nanoTime(); start - end < 0; start = System.nanoTime()) {
            int hits = client.nearest(next.getAndIncrement() % QUERIES).size();
            times.add(System.nanoTime() - start);
            if (hits != Searcher.K) {
                throw new IllegalStateException("a search gave " + hits + " rows");
            }
        }
        return times;
    }
}
