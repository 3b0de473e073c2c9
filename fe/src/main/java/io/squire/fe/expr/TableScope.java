package io.squire.fe.expr;

import com.google.common.collect.Lists;
import io.squire.common.Spelling;
import io.squire.common.index.FieldPath;
import io.squire.fe.error.SqlException;
import io.squire.fe.sql.Name;
import io.squire.thrift.TField;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The columns that a query can name.
 *
 * @param qualifier the alias, or else the table's full name; any tail of it may stand before a column
 */
public record TableScope(List<TField> fields, List<String> qualifier) {
    /** Ignores case, unless that leaves several columns and one is spelt exactly so. */
    public FieldPath resolve(Name name) {
        for (int skipped = Math.min(qualifier.size(), name.size() - 1); skipped >= 0; skipped--) {
            if (!isQualifier(name.parts().subList(0, skipped))) {
                continue;
            }
            List<String> path = name.parts().subList(skipped, name.size());
            List<FieldPath> found = FieldPath.matching(fields, path);
            if (found.size() == 1) {
                return found.get(0);
            }
            if (!found.isEmpty()) {
                return found.stream()
                        .filter(candidate -> candidate.names().equals(path))
                        .findFirst()
                        .orElseThrow(() ->
                                SqlException.generic("Column '" + name + "' is ambiguous; spell it exactly as one of "
                                        + Lists.transform(found, FieldPath::dotted)));
            }
        }
        String suggestion =
                Spelling.suggestion(name.toString(), Lists.transform(FieldPath.all(fields), FieldPath::dotted));
        throw SqlException.generic(
                "Unknown column '" + name + "'" + (suggestion.isEmpty() ? "; DESC lists the columns" : suggestion));
    }

    public boolean isQualifier(List<String> parts) {
        int start = qualifier.size() - parts.size();
        return start >= 0
                && IntStream.range(0, parts.size())
                        .allMatch(i -> parts.get(i).equalsIgnoreCase(qualifier.get(start + i)));
    }
}
