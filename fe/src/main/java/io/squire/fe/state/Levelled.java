package io.squire.fe.state;

/** What is stored, with the lowest format level that can hold it. A frontend that meets a higher level than it reads stops. */
public interface Levelled {
    /** What this release reads. The first release reads 1. */
    int HIGHEST = 3;

    int level();
}
