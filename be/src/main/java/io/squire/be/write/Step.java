package io.squire.be.write;

import java.io.IOException;

/** A change of storage that is no commit, after its checks. If it throws, it may have been made. */
@FunctionalInterface
interface Step {
    void run() throws IOException;
}
