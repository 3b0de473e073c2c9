package io.squire.be.search;

import io.squire.be.error.BackendException;
import io.squire.be.resident.Loan;
import io.squire.thrift.TField;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What one query may take.
 *
 * @param check throws if the query is no longer wanted
 */
public record Allowance(long memoryBytes, Runnable check, Loan resident) {
    /** Stands in for a value whose size varies. */
    private static final int TYPICAL_BYTES = 16;

    private static final Pattern BITS = Pattern.compile("(?:u?int<|float|decimal<)(\\d+).*");

    /** Tells from the columns' types, before anything is read. */
    public boolean fits(long rows, List<TField> columns) {
        long row = Long.BYTES + columns.stream().mapToLong(Allowance::width).sum();
        return rows <= memoryBytes / row;
    }

    public BackendException exceeded(String what, String remedy) {
        return BackendException.invalid(
                "%s would take more than %d MiB, which is the limit (lance_scan_memory_limit); %s"
                        .formatted(what, memoryBytes >> 20, remedy));
    }

    private static long width(TField field) {
        if (field.isSetChildren()) {
            return Math.max(1, field.getDimension())
                    * field.getChildren().stream().mapToLong(Allowance::width).sum();
        }
        Matcher bits = BITS.matcher(field.getNative_type());
        return bits.matches() ? Long.parseLong(bits.group(1)) / Byte.SIZE : TYPICAL_BYTES;
    }
}
