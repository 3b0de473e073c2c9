package io.squire.be.storage;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Asks storage one question about many names, as many at a time as suits it. */
public final class Lookups {
    private Lookups() {}

    public interface Lookup<N, T> {
        T of(N name) throws IOException;
    }

    public interface Sink<N, T> {
        /** False ends the look-ups. */
        boolean accept(N name, T answer) throws IOException;
    }

    /** Hands the answers over in the order of the names, and holds only a few at a time. False if the sink ended it. */
    @CanIgnoreReturnValue
    public static <N, T> boolean each(Storage storage, List<N> names, Lookup<N, T> lookup, Sink<N, T> sink)
            throws IOException {
        for (List<N> some : Lists.partition(names, 4 * storage.parallelism())) {
            List<T> answers = all(storage, some, lookup);
            for (int i = 0; i < some.size(); i++) {
                if (!sink.accept(some.get(i), answers.get(i))) {
                    return false;
                }
            }
        }
        return true;
    }

    /** In the order of the names. */
    public static <N, T> List<T> all(Storage storage, List<N> names, Lookup<N, T> lookup) throws IOException {
        List<T> answers = new ArrayList<>();
        int threads = Math.min(storage.parallelism(), names.size());
        if (threads <= 1) {
            for (N name : names) {
                answers.add(lookup.of(name));
            }
            return answers;
        }
        ExecutorService pool = Executors.newFixedThreadPool(
                threads,
                new ThreadFactoryBuilder()
                        .setDaemon(true)
                        .setNameFormat("lookup-%d")
                        .build());
        try {
            for (Future<T> answer : names.stream()
                    .map(name -> pool.submit(() -> lookup.of(name)))
                    .toList()) {
                answers.add(answer.get());
            }
            return answers;
        } catch (ExecutionException e) {
            Throwable cause = requireNonNull(e.getCause());
            Throwables.throwIfUnchecked(cause);
            throw new IOException(cause.getMessage(), cause);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The backend is stopping");
        } finally {
            pool.shutdownNow();
        }
    }
}
