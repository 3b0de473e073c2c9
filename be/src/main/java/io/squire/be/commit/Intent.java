package io.squire.be.commit;

import io.squire.thrift.TVersionStamp;
import java.time.Instant;

/** What one invocation is to commit. */
public sealed interface Intent permits Mutation, TableIntent, Guard {
    String invocationId();

    Instant deadline();

    TVersionStamp admitted();
}
