package io.squire.be.resident;

/** What is kept of one fragment's files. They never change, so it never goes stale. */
interface Part extends AutoCloseable {
    long bytes();

    /** How much of the memory budget it takes. */
    default long memoryBytes() {
        return bytes();
    }

    /** The column, codes or terms themselves. */
    default Part content() {
        return this;
    }

    /** Says that it will not be wanted again, so that no copy need be kept. It stays valid until it is closed. */
    default void discard() {}

    @Override
    void close();
}
