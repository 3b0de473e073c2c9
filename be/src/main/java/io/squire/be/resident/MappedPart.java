package io.squire.be.resident;

/**
 * A part that lives in a segment. The system's file cache holds it, so it takes nothing of the memory budget.
 *
 * @param onClose tells the segment cache that the file is no longer in use
 * @param onDiscard has it delete the file
 */
record MappedPart(Part content, Runnable onClose, Runnable onDiscard) implements Part {
    @Override
    public long bytes() {
        return content.bytes();
    }

    @Override
    public long memoryBytes() {
        return 0;
    }

    @Override
    public void discard() {
        onDiscard.run();
    }

    @Override
    public void close() {
        content.close();
        onClose.run();
    }
}
