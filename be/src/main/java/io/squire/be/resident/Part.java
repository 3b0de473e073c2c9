package io.squire.be.resident;

/** What is kept of one fragment's files. They never change, so it never goes stale. */
interface Part extends AutoCloseable {
    long bytes();

    @Override
    void close();
}
