package io.squire.be.storage;

import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
import com.google.common.math.LongMath;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/** Writes objects of any size, large ones in parts. */
final class S3Transfers {
    private static final long PART_BYTES = 16 << 20;
    private static final int MAX_PARTS = 10_000;

    private final S3Bucket bucket;

    /** Writes one range as a part, and returns its ETag. */
    private interface PartWriter {
        String write(S3Client s3, String uploadId, int number, long from, long length);
    }

    S3Transfers(S3Bucket bucket) {
        this.bucket = bucket;
    }

    void upload(Path file, String key) throws IOException {
        ByteSource source = MoreFiles.asByteSource(file);
        if (source.size() <= PART_BYTES) {
            bucket.put(key, source.read());
            return;
        }
        inParts(
                key,
                source.size(),
                (s3, uploadId, number, from, length) -> s3.uploadPart(
                                request -> request.bucket(bucket.name())
                                        .key(key)
                                        .uploadId(uploadId)
                                        .partNumber(number),
                                RequestBody.fromContentProvider(
                                        () -> open(source.slice(from, length)), length, "application/octet-stream"))
                        .eTag());
    }

    /** Inside the store. */
    void copy(String source, long size, String key) throws IOException {
        String name = bucket.name();
        if (size <= PART_BYTES) {
            bucket.call(
                    "write",
                    key,
                    s3 -> s3.copyObject(request -> request.sourceBucket(name)
                            .sourceKey(source)
                            .destinationBucket(name)
                            .destinationKey(key)));
            return;
        }
        inParts(
                key,
                size,
                (s3, uploadId, number, from, length) -> s3.uploadPartCopy(request -> request.sourceBucket(name)
                                .sourceKey(source)
                                .copySourceRange("bytes=" + from + "-" + (from + length - 1))
                                .destinationBucket(name)
                                .destinationKey(key)
                                .uploadId(uploadId)
                                .partNumber(number))
                        .copyPartResult()
                        .eTag());
    }

    private void inParts(String key, long size, PartWriter writer) throws IOException {
        long partBytes = Math.max(PART_BYTES, LongMath.divide(size, MAX_PARTS, RoundingMode.UP));
        bucket.call("write", key, s3 -> {
            String id = s3.createMultipartUpload(
                            request -> request.bucket(bucket.name()).key(key))
                    .uploadId();
            try {
                List<CompletedPart> parts = new ArrayList<>();
                for (long from = 0; from < size; from += partBytes) {
                    int number = parts.size() + 1;
                    String tag = writer.write(s3, id, number, from, Math.min(partBytes, size - from));
                    parts.add(
                            CompletedPart.builder().partNumber(number).eTag(tag).build());
                }
                return s3.completeMultipartUpload(request -> request.bucket(bucket.name())
                        .key(key)
                        .uploadId(id)
                        .multipartUpload(upload -> upload.parts(parts)));
            } catch (SdkException | UncheckedIOException e) {
                try {
                    s3.abortMultipartUpload(
                            request -> request.bucket(bucket.name()).key(key).uploadId(id));
                } catch (SdkException second) {
                    e.addSuppressed(second);
                }
                throw e;
            }
        });
    }

    private static InputStream open(ByteSource source) {
        try {
            return source.openBufferedStream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
