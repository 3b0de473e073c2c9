package io.squire.be.manifest;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;

/** Writes a protobuf message by field number. Adding a field again repeats it. */
public final class ProtoBuilder {
    private final UnknownFieldSet.Builder fields;

    public ProtoBuilder() {
        this(UnknownFieldSet.getDefaultInstance());
    }

    ProtoBuilder(UnknownFieldSet start) {
        fields = start.toBuilder();
    }

    @CanIgnoreReturnValue
    public ProtoBuilder number(int field, long value) {
        return add(field, UnknownFieldSet.Field.newBuilder().addVarint(value));
    }

    @CanIgnoreReturnValue
    public ProtoBuilder real(int field, double value) {
        return add(field, UnknownFieldSet.Field.newBuilder().addFixed64(Double.doubleToLongBits(value)));
    }

    @CanIgnoreReturnValue
    public ProtoBuilder bytes(int field, ByteString value) {
        return add(field, UnknownFieldSet.Field.newBuilder().addLengthDelimited(value));
    }

    @CanIgnoreReturnValue
    public ProtoBuilder text(int field, String value) {
        return bytes(field, ByteString.copyFromUtf8(value));
    }

    @CanIgnoreReturnValue
    public ProtoBuilder without(int... cleared) {
        for (int field : cleared) {
            fields.clearField(field);
        }
        return this;
    }

    public ByteString build() {
        return fields.build().toByteString();
    }

    @CanIgnoreReturnValue
    private ProtoBuilder add(int field, UnknownFieldSet.Field.Builder value) {
        fields.mergeField(field, value.build());
        return this;
    }
}
