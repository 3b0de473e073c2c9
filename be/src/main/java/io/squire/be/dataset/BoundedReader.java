package io.squire.be.dataset;

import java.io.IOException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Ends early once its batches have held too many bytes. An exception would have to cross Lance's native frames. */
final class BoundedReader extends ForwardingReader {
    private long bytesLeft;

    BoundedReader(ArrowReader source, BufferAllocator allocator, long maxBytes) {
        super(source, allocator);
        this.bytesLeft = maxBytes;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        if (wasCutShort() || !super.loadNextBatch()) {
            return false;
        }
        bytesLeft -= getVectorSchemaRoot().getFieldVectors().stream()
                .mapToLong(FieldVector::getBufferSize)
                .sum();
        return !wasCutShort();
    }

    boolean wasCutShort() {
        return bytesLeft < 0;
    }
}
