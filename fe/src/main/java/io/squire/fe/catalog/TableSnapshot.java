package io.squire.fe.catalog;

import static java.util.Objects.requireNonNull;

import io.squire.fe.state.Catalog;
import io.squire.fe.state.TableName;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TField;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TLocation;
import io.squire.thrift.TTableAddress;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A table as one read of storage found it. A statement carries this to each of its later steps. */
public record TableSnapshot(TableName name, Catalog catalog, TLocation location, TDescribeResult described) {
    public String uri() {
        return location.getUri();
    }

    /** The location holds keys. */
    @Override
    public String toString() {
        return name.toString();
    }

    /** The name by which a backend can tell whether the table still is this dataset. Only its service knows a REST table's. */
    public @Nullable TTableAddress address() {
        return catalog.isRest()
                ? null
                : new TTableAddress(
                        new TLocation(catalog.warehouse()),
                        DatabaseNames.levels(catalog, name.database()).orElseThrow(),
                        name.table());
    }

    public List<TField> fields() {
        return described.getFields();
    }

    /** The names of its columns. Empty if there is none. */
    public List<String> primaryKey() {
        return Objects.requireNonNullElse(described.getPrimary_key(), List.of());
    }

    public String schemaFingerprint() {
        return described.getSchema_fingerprint();
    }

    /** Only for a snapshot from {@link Metadata#withIndexes}. */
    public List<TIndexEntry> indexes() {
        return requireNonNull(described.getIndexes());
    }
}
