package io.squire.regression.simulation;

import com.google.common.reflect.Reflection;
import io.squire.fe.backend.BackendCall;
import io.squire.fe.backend.BackendLink;
import io.squire.fe.backend.BackendStatus;
import io.squire.fe.backend.Delivery;
import io.squire.thrift.BackendService;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.thrift.TException;

/** The backends, and a network that loses, delays and reorders messages. Heartbeats show changes late. */
final class SimNetwork {
    private final World world;
    private final SimStorage storage;
    private final PlantedBug bug;
    private final Map<String, SimBackend> backends = new TreeMap<>();
    private final Map<String, BackendStatus> heard = new TreeMap<>();
    private final BackendService.Iface requestReader;
    private Object lastRequest;
    private long epochs;

    SimNetwork(World world, SimStorage storage, PlantedBug bug) {
        this.world = world;
        this.storage = storage;
        this.bug = bug;
        this.requestReader = Reflection.newProxy(BackendService.Iface.class, (proxy, method, arguments) -> {
            lastRequest = arguments[0];
            return null;
        });
        for (int i = world.random.nextInt(1, 4); i > 0; i--) {
            start("be-" + i);
            hear("be-" + i);
        }
    }

    Collection<SimBackend> backends() {
        return backends.values();
    }

    void crashOneBackend() {
        SimBackend victim = world.oneOf(List.copyOf(backends.values()));
        if (victim.isAlive()) {
            victim.crash();
            world.after(world.random.nextLong(2000), () -> hear(victim.address));
            world.after(world.random.nextLong(5000), () -> {
                start(victim.address);
                world.after(world.random.nextLong(2000), () -> hear(victim.address));
            });
        }
    }

    /**
     * The network as one frontend process sees it.
     *
     * @param onSend told of each request as it leaves
     */
    BackendLink linkFor(BooleanSupplier senderAlive, Consumer<Object> onSend) {
        return new BackendLink() {
            @Override
            public List<BackendStatus> statuses() {
                return List.copyOf(heard.values());
            }

            @Override
            public <T> CompletableFuture<Delivery<T>> send(
                    String backend, long deadlineMs, BooleanSupplier permit, BackendCall<T> call) {
                CompletableFuture<Delivery<T>> result = new CompletableFuture<>();
                long left = Math.max(0, deadlineMs - world.millis());
                world.after(Math.min(left, world.delay("slow borrow", 0.02)), () -> {
                    if (!senderAlive.getAsBoolean() || result.isDone()) {
                        return;
                    }
                    if (world.millis() >= deadlineMs
                            || !backends.get(backend).isAlive()
                            || world.fault("borrow fails", 0.01)
                            || !permit.getAsBoolean()) {
                        result.complete(new Delivery.NotSent<>("not sent"));
                        return;
                    }
                    Object request = requestOf(call);
                    Runnable transmit = () -> {
                        onSend.accept(request);
                        transmit(backends.get(backend), request, result);
                    };
                    transmit.run();
                    long patience = world.fault("connection breaks", 0.04)
                            ? world.random.nextLong(30)
                            : deadlineMs - world.millis();
                    world.after(patience, () -> {
                        if (bug == PlantedBug.SECOND_SEND && !result.isDone() && world.millis() < deadlineMs) {
                            transmit.run();
                        }
                        result.complete(new Delivery.Lost<>("no answer"));
                    });
                });
                return result;
            }
        };
    }

    @SuppressWarnings("unchecked") // Each request type has one answer type.
    private <T> void transmit(SimBackend backend, Object request, CompletableFuture<Delivery<T>> result) {
        if (world.fault("request lost", 0.01)) {
            return;
        }
        world.after(world.delay("request late", 0.04), () -> {
            T answer = backend.isAlive() ? (T) backend.answer(request) : null;
            if (!backend.isAlive()) {
                result.complete(new Delivery.Lost<>("connection reset"));
            } else if (!world.fault("answer lost", 0.01)) {
                world.after(
                        world.delay("answer late", 0.02),
                        () -> result.complete(new Delivery.Answered<>(backend.address, answer)));
            }
        });
    }

    private Object requestOf(BackendCall<?> call) {
        try {
            call.on(requestReader);
        } catch (TException e) {
            throw new AssertionError(e);
        }
        return lastRequest;
    }

    private void start(String address) {
        backends.put(address, new SimBackend(address, ++epochs, world, storage, bug));
    }

    private void hear(String address) {
        SimBackend backend = backends.get(address);
        heard.put(
                address,
                new BackendStatus(
                        address, backend.isAlive(), backend.epoch, "", world.millis(), "", Map.of(), backend.load()));
    }
}
