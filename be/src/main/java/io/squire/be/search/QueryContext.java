package io.squire.be.search;

import io.squire.be.dataset.Widths;
import io.squire.be.error.BackendException;
import io.squire.be.resident.Loan;
import io.squire.thrift.TField;
import java.util.List;

/**
 * What one query may take.
 *
 * @param check throws if the query is no longer wanted
 */
public record Allowance(long memoryBytes, Runnable check, Loan resident, Served served) {
    public Allowance(long memoryBytes, Runnable check, Loan resident) {
        this(memoryBytes, check, resident, new Served());
    }

    /** Tells from the columns' types, before anything is read. */
    public boolean fits(long rows, List<TField> columns) {
        long row = Long.BYTES + Widths.byTypes(columns);
        return rows <= memoryBytes / row;
    }

    public BackendException exceeded(String what, String remedy) {
        return BackendException.invalid(
                "%s would take more than %d MiB, which is the limit (lance_scan_memory_limit); %s"
                        .formatted(what, memoryBytes >> 20, remedy));
    }
}
