package io.squire.be.manifest;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.UnknownFieldSet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A protobuf message, read by field number. A damaged one throws {@link UncheckedIOException}. */
public final class Proto {
    private final UnknownFieldSet fields;

    public Proto(ByteString bytes) {
        try {
            fields = UnknownFieldSet.parseFrom(bytes);
        } catch (IOException e) {
            throw damaged(e);
        }
    }

    public ProtoBuilder edit() {
        return new ProtoBuilder(fields);
    }

    Set<Integer> fieldNumbers() {
        return fields.asMap().keySet();
    }

    boolean has(int field) {
        return fields.hasField(field);
    }

    public long number(int field) {
        return requireNonNull(Iterables.getLast(fields.getField(field).getVarintList(), 0L));
    }

    public ByteString bytes(int field) {
        return requireNonNull(Iterables.getLast(fields.getField(field).getLengthDelimitedList(), ByteString.EMPTY));
    }

    String text(int field) {
        return bytes(field).toStringUtf8();
    }

    public Proto message(int field) {
        return new Proto(bytes(field));
    }

    Stream<Proto> messages(int field) {
        return fields.getField(field).getLengthDelimitedList().stream().map(Proto::new);
    }

    /** A repeated int32, packed or not. */
    public List<Integer> integers(int field) {
        List<Integer> values = new ArrayList<>();
        fields.getField(field).getVarintList().forEach(value -> values.add(value.intValue()));
        try {
            for (ByteString packed : fields.getField(field).getLengthDelimitedList()) {
                CodedInputStream in = packed.newCodedInput();
                while (!in.isAtEnd()) {
                    values.add(in.readInt32());
                }
            }
        } catch (IOException e) {
            throw damaged(e);
        }
        return values;
    }

    /** The value under a key of a map from strings to strings or bytes. */
    public Optional<String> lookUp(int field, String key) {
        return messages(field)
                .filter(entry -> entry.text(1).equals(key))
                .map(entry -> entry.text(2))
                .findFirst();
    }

    private static UncheckedIOException damaged(IOException cause) {
        return new UncheckedIOException(new IOException("A manifest of the dataset is damaged", cause));
    }
}
