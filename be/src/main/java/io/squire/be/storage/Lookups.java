package io.squire.be.storage;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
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
