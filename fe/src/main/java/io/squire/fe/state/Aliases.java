package io.squire.fe.state;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimaps;
import java.util.List;

/** The names under which policies reach each dataset, as this frontend last listed them. Not journalled. Thread-safe. */
public final class Aliases {
    private volatile ImmutableListMultimap<String, Target> byUri = ImmutableListMultimap.of();

    public void replace(List<Target> targets) {
        byUri = Multimaps.index(targets, Target::uri);
    }

    List<Target> of(String uri) {
        return byUri.get(uri);
    }
}
