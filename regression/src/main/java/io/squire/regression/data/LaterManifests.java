package io.squire.regression.data;

import com.google.protobuf.UnknownFieldSet;
import io.squire.be.manifest.Versions;
import io.squire.be.proto.ManifestPb;
import io.squire.be.storage.LocalStorage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;

/** Makes a dataset's latest manifest look as a later Lance would write it. */
public final class LaterManifests {
    private static final int FOOTER_BYTES = 16;

    private LaterManifests() {}

    /** Adds field 40, which no Lance has yet. */
    public static void addField(Path dataset) throws IOException {
        edit(
                dataset,
                body -> body.setUnknownFields(UnknownFieldSet.newBuilder()
                        .addField(
                                40,
                                UnknownFieldSet.Field.newBuilder().addVarint(1).build())
                        .build()));
    }

    /** The body is the last section, so the others keep their places. */
    public static void edit(Path dataset, UnaryOperator<ManifestPb.Builder> edit) throws IOException {
        Versions versions = new Versions(new LocalStorage(dataset));
        Path path = dataset.resolve(
                versions.locate(versions.latestNumber()).orElseThrow().path());
        byte[] old = Files.readAllBytes(path);
        ByteBuffer file = ByteBuffer.wrap(old).order(ByteOrder.LITTLE_ENDIAN);
        int start = (int) file.getLong(old.length - FOOTER_BYTES);
        byte[] body = edit.apply(ManifestPb.newBuilder().mergeFrom(old, start + Integer.BYTES, file.getInt(start)))
                .build()
                .toByteArray();
        Files.write(
                path,
                ByteBuffer.allocate(start + Integer.BYTES + body.length + FOOTER_BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .put(old, 0, start)
                        .putInt(body.length)
                        .put(body)
                        .put(old, old.length - FOOTER_BYTES, FOOTER_BYTES)
                        .array());
    }
}
