package io.squire.be.worker;

import io.squire.be.build.Trainings;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.thrift.TBase;
import org.apache.thrift.TDeserializer;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializer;

/** One message on the pipes between a backend and its worker: a kind, a length and a Thrift struct. */
final class Frame {
    private static final int MAX_BYTES = Trainings.MAX_BYTES + (24 << 20);

    enum Kind {
        // To the worker.
        STAGE,
        MUTATE,
        SETTLE,
        CHECK,
        TABLE,
        REHEARSE,
        WRITE_ALLOWED,
        WRITE_DENIED,
        // From the worker.
        ALIVE,
        PROGRESS,
        MAY_I_WRITE,
        REPLY
    }

    private final Kind kind;
    private final byte[] payload;

    private Frame(Kind kind, byte[] payload) {
        this.kind = kind;
        this.payload = payload;
    }

    static Frame of(Kind kind) {
        return new Frame(kind, new byte[0]);
    }

    static Frame of(Kind kind, TBase<?, ?> struct) {
        try {
            return new Frame(kind, new TSerializer().serialize(struct));
        } catch (TException e) {
            throw new IllegalStateException("An incomplete " + struct.getClass().getSimpleName(), e);
        }
    }

    static Frame read(DataInputStream in) throws IOException {
        Kind kind = Kind.valueOf(in.readUTF());
        int length = in.readInt();
        if (length < 0 || length > MAX_BYTES) {
            throw new IOException("A message of " + length + " bytes");
        }
        byte[] payload = new byte[length];
        in.readFully(payload);
        return new Frame(kind, payload);
    }

    Kind kind() {
        return kind;
    }

    <T extends TBase<?, ?>> T into(T struct) {
        try {
            new TDeserializer().deserialize(struct, payload);
            return struct;
        } catch (TException e) {
            throw new IllegalStateException("A malformed " + struct.getClass().getSimpleName(), e);
        }
    }

    void write(DataOutputStream out) throws IOException {
        synchronized (out) {
            out.writeUTF(kind.name());
            out.writeInt(payload.length);
            out.write(payload);
            out.flush();
        }
    }
}
