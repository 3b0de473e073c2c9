package io.squire.be.check;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.common.Statuses;
import io.squire.thrift.TIndexCheckResult;
import io.squire.thrift.TIndexVerdict;
import java.util.concurrent.Callable;

/** The answers of a check. */
final class Findings {
    private Findings() {}

    /** Ends a check early: the table can be scanned, but the index gives another answer or none. */
    static final class Damage extends RuntimeException {
        private static final long serialVersionUID = 1;

        Damage(String finding) {
            super(finding);
        }

        Damage(String finding, Exception cause) {
            super(finding, cause);
        }
    }

    static TIndexCheckResult of(TIndexVerdict verdict, String detail) {
        return new TIndexCheckResult(Statuses.ok()).setVerdict(verdict).setDetail(detail);
    }

    /** For a read whose like has just worked without the index, so that a failure is the index's. */
    @CanIgnoreReturnValue
    static <T> T throughIndex(Callable<T> read) {
        try {
            return read.call();
        } catch (Exception e) {
            throw new Damage("Its files are corrupt: the rows can be read, but a query through it fails", e);
        }
    }
}
