package io.squire.be.resident;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.util.MemoryUtil;

/** Memory straight from the system, which takes it back at once. Arrow's own allocator would round it up and pool it. */
final class Slab extends ForeignAllocation {
    private Slab(long bytes) {
        super(bytes, MemoryUtil.allocateMemory(bytes));
    }

    /** Throws Arrow's {@code OutOfMemoryException} beyond the allocator's limit. Its content is arbitrary. */
    static ArrowBuf of(BufferAllocator allocator, long bytes) {
        // Arrow leaks a foreign allocation that it refuses, so the room is checked first.
        synchronized (allocator) {
            if (Math.max(1, bytes) > allocator.getHeadroom()) {
                throw new OutOfMemoryException("The budget is used up");
            }
            return allocator.wrapForeignAllocation(new Slab(Math.max(1, bytes)));
        }
    }

    /** All of a buffer of under 2 GiB. */
    static ByteBuffer view(ArrowBuf buffer) {
        return buffer.nioBuffer(0, Math.toIntExact(buffer.capacity())).order(ByteOrder.nativeOrder());
    }

    @Override
    protected void release0() {
        MemoryUtil.freeMemory(memoryAddress());
    }
}
