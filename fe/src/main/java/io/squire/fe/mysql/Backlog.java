package io.squire.fe.mysql;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.util.AttributeKey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Bounds the bytes that wait for all clients together. Beyond the limit, the client that has been waited for longest is disconnected. Thread-safe. */
final class Backlog {
    static final AttributeKey<Backlog> OF_CHANNEL = AttributeKey.valueOf("backlog");

    private static final Logger LOG = LoggerFactory.getLogger(Backlog.class);

    private final long limit;
    /** In the order of their last progress. */
    private final Map<Channel, Long> waiting = new LinkedHashMap<>();

    private long total;

    Backlog(long limit) {
        this.limit = limit;
    }

    void add(Channel channel, long bytes) {
        for (Channel slowest : overflow(channel, bytes)) {
            LOG.warn(
                    "Disconnecting {}, which has stopped reading, as results of {} MiB wait for clients",
                    slowest.remoteAddress(),
                    limit >> 20);
            slowest.close().addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
        }
    }

    synchronized void sent(Channel channel, long bytes) {
        Long before = waiting.remove(channel);
        if (before != null) {
            total -= Math.min(before, bytes);
            if (before > bytes) {
                waiting.put(channel, before - bytes);
            }
        }
    }

    private synchronized List<Channel> overflow(Channel channel, long bytes) {
        waiting.merge(channel, bytes, Long::sum);
        total += bytes;
        List<Channel> dropped = new ArrayList<>();
        while (total > limit && waiting.size() > 1) {
            Channel slowest = waiting.keySet().iterator().next();
            total -= Objects.requireNonNull(waiting.remove(slowest));
            dropped.add(slowest);
        }
        return dropped;
    }
}
