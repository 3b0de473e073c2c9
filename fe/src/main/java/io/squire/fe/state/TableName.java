package io.squire.fe.state;

/** A table's full name. */
public record TableName(String catalog, String database, String table) {
    @Override
    public String toString() {
        return catalog + "." + database + "." + table;
    }
}
