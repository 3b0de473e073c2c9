package io.squire.fe.time;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.concurrent.ThreadFactory;

/** Threads that do not keep the process alive. */
public final class Threads {
    private Threads() {}

    public static ThreadFactory named(String name) {
        return new ThreadFactoryBuilder()
                .setDaemon(true)
                .setNameFormat(name + "-%d")
                .build();
    }
}
