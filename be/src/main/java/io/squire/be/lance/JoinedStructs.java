package io.squire.be.lance;

import io.squire.be.manifest.RowAddress;
import io.squire.common.index.FieldPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Gives back the NULL structs that Lance 7 loses when it joins a column's {@link NestedColumns#parts parts}. Each part is
 * fetched again by itself, and a struct is NULL if it is so in all of them.
 */
final class JoinedStructs extends ForwardingReader {
    private final Snapshot snapshot;
    private final long[] addresses;
    private final List<FieldPath> parts;

    private JoinedStructs(ArrowReader taken, Snapshot snapshot, long[] addresses, List<FieldPath> parts) {
        super(taken, snapshot.allocator());
        this.snapshot = snapshot;
        this.addresses = addresses;
        this.parts = parts;
    }

    /** Throws before anything is read if a column cannot be mended. */
    static ArrowReader take(Snapshot snapshot, long[] addresses, List<FieldPath> columns) throws IOException {
        List<FieldPath> parts = new ArrayList<>();
        for (FieldPath column : columns) {
            snapshot.nested().requireTakeable(column);
            List<FieldPath> some = snapshot.nested().parts(column);
            if (some.size() > 1) {
                parts.addAll(some);
            }
        }
        ArrowReader taken = Batches.takeAsItIs(snapshot, addresses, columns);
        return parts.isEmpty() ? taken : new JoinedStructs(taken, snapshot, addresses, parts);
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        if (!super.loadNextBatch()) {
            return false;
        }
        IdentityHashMap<StructVector, BitSet> present = new IdentityHashMap<>();
        for (FieldPath part : parts) {
            try (ArrowReader alone = Batches.takeAsItIs(snapshot, addresses, List.of(part))) {
                if (alone.loadNextBatch()) {
                    note(part, alone.getVectorSchemaRoot(), present);
                }
            }
        }
        present.forEach((struct, rows) -> {
            for (int row = rows.nextClearBit(0); row < struct.getValueCount(); row = rows.nextClearBit(row + 1)) {
                struct.setNull(row);
            }
        });
        return true;
    }

    private void note(FieldPath part, VectorSchemaRoot alone, IdentityHashMap<StructVector, BitSet> present)
            throws IOException {
        List<String> names = part.names();
        FieldVector joined = getVectorSchemaRoot().getVector(names.get(0));
        FieldVector witness = alone.getVector(0);
        UInt8Vector places = (UInt8Vector) alone.getVector(Batches.ADDRESS);
        Set<Integer> lacking = snapshot.nested().lacking(part);
        for (String member : names.subList(1, names.size())) {
            BitSet rows = present.computeIfAbsent((StructVector) joined, first -> new BitSet());
            for (int row = 0; row < witness.getValueCount(); row++) {
                if (!witness.isNull(row) && !lacking.contains(RowAddress.fragment(places.get(row)))) {
                    rows.set(row);
                }
            }
            joined = ((StructVector) joined).getChild(member);
            witness = ((StructVector) witness).getChild(member);
        }
    }
}
