package io.squire.be.storage;

import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

/**
 * Asks the store to encrypt each object that is written, as some buckets' policies demand.
 *
 * @param method null to leave it to the bucket
 */
record S3Encryption(@Nullable String method, @Nullable String kmsKey) implements ExecutionInterceptor {
    @Override
    public SdkRequest modifyRequest(Context.ModifyRequest context, ExecutionAttributes attributes) {
        if (context.request() instanceof PutObjectRequest put) {
            return put.toBuilder()
                    .serverSideEncryption(method)
                    .ssekmsKeyId(kmsKey)
                    .build();
        }
        if (context.request() instanceof CopyObjectRequest copy) {
            return copy.toBuilder()
                    .serverSideEncryption(method)
                    .ssekmsKeyId(kmsKey)
                    .build();
        }
        return context.request() instanceof CreateMultipartUploadRequest parts
                ? parts.toBuilder()
                        .serverSideEncryption(method)
                        .ssekmsKeyId(kmsKey)
                        .build()
                : context.request();
    }
}
