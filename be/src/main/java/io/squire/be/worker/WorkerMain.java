package io.squire.be.worker;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.squire.be.build.Progress;
import io.squire.be.train.KernelJvm;
import io.squire.be.worker.Frame.Kind;
import io.squire.thrift.TIndexCheckRequest;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexSettleRequest;
import io.squire.thrift.TLanceIndexStageRequest;
import io.squire.thrift.TRead;
import io.squire.thrift.TTableRequest;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A worker process: does one task at a time for the backend that started it, and ends when its pipe closes. */
final class WorkerMain {
    /** The time between signs of life. */
    static final Duration PULSE = Duration.ofMillis(100);

    /** Well within the shortest silence that a backend allows, which is a second. */
    private static final Duration IDLE_PULSE = Duration.ofMillis(500);

    static final String PRACTISES = "squire.worker.practises";

    private final DataOutputStream out;
    private final BlockingQueue<Frame> orders = new ArrayBlockingQueue<>(1);
    private final Semaphore started = new Semaphore(0);
    private volatile @Nullable Progress progress;

    private WorkerMain(DataOutputStream out) {
        this.out = out;
    }

    /** Takes the directory of debug points, if any, as its argument. */
    public static void main(String[] arguments) throws IOException {
        Thread.currentThread().setUncaughtExceptionHandler(WorkerMain::die);
        WorkerMain worker = new WorkerMain(
                new DataOutputStream(new BufferedOutputStream(new FileOutputStream(WorkerCommand.REPLY_PIPE))));
        for (Runnable duty : List.<Runnable>of(worker::listen, worker::pulse)) {
            Thread thread = new Thread(duty);
            thread.setUncaughtExceptionHandler(WorkerMain::die);
            thread.start();
        }
        worker.serve(Stream.of(arguments).findFirst().map(Path::of));
    }

    /**
     * After an unforeseen failure only the backend can tell whether something may have been written. This is not for
     * Lance's threads, on which each refusal by the commit hook ends as an uncaught exception.
     */
    private static void die(Thread thread, Throwable failure) {
        System.err.println(thread.getName() + ": " + Throwables.getStackTraceAsString(failure));
        Runtime.getRuntime().halt(1);
    }

    private void serve(Optional<Path> debugPoints) throws IOException {
        Clock clock = Clock.systemUTC();
        WorkerTasks tasks = new WorkerTasks(clock, debugPoints, this::askToWrite);
        WarmUp.run(Path.of(System.getProperty("java.io.tmpdir")), clock, () -> !orders.isEmpty());
        if (Boolean.getBoolean(PRACTISES) && KernelJvm.optimises()) {
            new Thread(
                            () -> VectorWarmUp.run(
                                    Path.of(System.getProperty("java.io.tmpdir")), clock, () -> progress != null),
                            "warm-up")
                    .start();
        }
        while (true) {
            Frame order = Uninterruptibles.takeUninterruptibly(orders);
            Frame reply = Frame.of(
                    Kind.REPLY,
                    switch (order.kind()) {
                        case STAGE -> {
                            TLanceIndexStageRequest request = order.into(new TLanceIndexStageRequest());
                            yield tasks.stage(
                                    request, track(request.getMutation().getInvocation_id()));
                        }
                        case MUTATE -> {
                            TLanceIndexMutationRequest request = order.into(new TLanceIndexMutationRequest());
                            yield tasks.mutate(request, track(request.getInvocation_id()));
                        }
                        case TABLE -> {
                            TTableRequest request = order.into(new TTableRequest());
                            yield tasks.step(request, track(request.getInvocation_id()));
                        }
                        case SETTLE -> tasks.settle(order.into(new TLanceIndexSettleRequest()));
                        case CHECK -> tasks.check(order.into(new TIndexCheckRequest()));
                        case REHEARSE -> ReadRehearsal.run(order.into(new TRead()), clock);
                        default -> throw new IllegalStateException("Not an order: " + order.kind());
                    });
            progress = null;
            send(reply);
        }
    }

    private Progress track(String invocationId) {
        Progress fresh = new Progress(invocationId, report -> send(Frame.of(Kind.PROGRESS, report)));
        progress = fresh;
        started.release();
        return fresh;
    }

    private boolean askToWrite() {
        send(Frame.of(Kind.MAY_I_WRITE));
        return Uninterruptibles.takeUninterruptibly(orders).kind() == Kind.WRITE_ALLOWED;
    }

    private void listen() {
        DataInputStream in = new DataInputStream(System.in);
        try {
            while (true) {
                orders.add(Frame.read(in));
            }
        } catch (IOException e) {
            Runtime.getRuntime().halt(0);
        }
    }

    private void pulse() {
        while (true) {
            Progress current = progress;
            send(current == null ? Frame.of(Kind.ALIVE) : Frame.of(Kind.PROGRESS, current.report()));
            if (Uninterruptibles.tryAcquireUninterruptibly(started, current == null ? IDLE_PULSE : PULSE)) {
                started.drainPermits();
            }
        }
    }

    private void send(Frame frame) {
        try {
            frame.write(out);
        } catch (IOException e) {
            Runtime.getRuntime().halt(0);
        }
    }
}
