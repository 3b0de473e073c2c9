package io.squire.be.write;

import io.squire.be.error.BackendException;
import io.squire.be.error.Failures;
import io.squire.common.Statuses;
import io.squire.thrift.TStatus;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TWriteResult;
import java.util.Arrays;
import java.util.Map;
import org.apache.arrow.memory.OutOfMemoryException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The answers to writes. */
final class Results {
    private static final Logger LOG = LoggerFactory.getLogger(Results.class);

    private Results() {}

    static TWriteResult changed(long inserted, long updated, long deleted) {
        return new TWriteResult(Statuses.ok())
                .setInserted_rows(inserted)
                .setUpdated_rows(updated)
                .setDeleted_rows(deleted);
    }

    static TWriteResult done() {
        return changed(0, 0, 0);
    }

    /** For a failure before which nothing was changed. */
    static TWriteResult refused(Exception failure, Map<String, String> secrets) {
        if (failure instanceof OutOfMemoryException) {
            return of(
                    TStatusCode.MEM_LIMIT_EXCEEDED,
                    "The writes under way need more memory than a backend gives them; send smaller batches, or raise memory_limit");
        }
        TStatus status = Failures.status(failure, secrets);
        if (status.getStatus_code() == TStatusCode.INTERNAL_ERROR) {
            // Without its message, which may quote values.
            LOG.warn(
                    "A write failed with {} at {}",
                    failure.getClass().getName(),
                    Arrays.toString(failure.getStackTrace()));
        }
        return new TWriteResult(status);
    }

    static TWriteResult unknown(String reason, Map<String, String> secrets) {
        return of(TStatusCode.OUTCOME_UNKNOWN, Failures.scrub(reason, secrets));
    }

    static TWriteResult of(TStatusCode code, String message) {
        return new TWriteResult(Statuses.error(code, message));
    }

    static BackendException noTable() {
        return new BackendException(TStatusCode.NO_SUCH_TABLE, "The table or its branch does not exist");
    }

    static BackendException tableExists() {
        return new BackendException(TStatusCode.ALREADY_EXISTS, "The table already exists");
    }
}
