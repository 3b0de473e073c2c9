package io.squire.regression.stub;

import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.regression.cluster.Waiting;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** Holds every call until it is closed, and then lets another behaviour answer. */
public final class Hang implements Behaviour, AutoCloseable {
    private final Behaviour afterwards;
    private final AtomicInteger arrived = new AtomicInteger();
    private final CountDownLatch released = new CountDownLatch(1);

    public Hang(Behaviour afterwards) {
        this.afterwards = afterwards;
    }

    @Override
    public @Nullable Object answer(Exchange exchange) throws TException {
        arrived.incrementAndGet();
        Uninterruptibles.awaitUninterruptibly(released);
        return afterwards.answer(exchange);
    }

    public void awaitCalls(int count) {
        Waiting.forThe(count + " calls to hang").until(() -> arrived.get() >= count);
    }

    @Override
    public void close() {
        released.countDown();
    }
}
