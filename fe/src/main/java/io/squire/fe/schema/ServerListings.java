package io.squire.fe.schema;

import io.squire.fe.result.Listing;
import io.squire.fe.result.Listing.Field;
import io.squire.fe.sql.Statement;
import io.squire.fe.state.Privilege;
import java.util.List;

/** What the server has and lacks, as MySQL's tools ask for it with SHOW or in information_schema. */
public final class ServerListings {
    private ServerListings() {}

    public static Listing collations() {
        return SystemTable.COLLATIONS.shownAs(
                SchemaRows.collations(), "Collation Charset Id Default Compiled Sortlen Pad_attribute");
    }

    public static Listing of(Statement.Topic topic) {
        return switch (topic) {
            case ENGINES -> SystemTable.ENGINES.shownAs(engines(), "Engine Support Comment Transactions XA Savepoints");
            case CHARACTER_SETS ->
                SystemTable.CHARACTER_SETS.shownAs(characterSets(), "Charset Default+collation Description Maxlen");
            case PRIVILEGES ->
                Listing.of(
                        List.of(Privilege.values()),
                        List.of(
                                Field.text("Privilege", Privilege::spelling),
                                Field.text("Context", privilege -> "Catalogs,Databases,Tables"),
                                Field.text("Comment", ServerListings::purpose)));
            case PLUGINS -> none("Name Status Type Library License");
            case ROUTINES ->
                none("Db Name Type Definer Modified Created Security_type Comment character_set_client"
                        + " collation_connection Database+Collation");
            case TRIGGERS ->
                none("Trigger Event Table Statement Timing Created sql_mode Definer character_set_client"
                        + " collation_connection Database+Collation");
            case EVENTS ->
                none("Db Name Definer Time+zone Type Execute+at Interval+value Interval+field Starts Ends Status"
                        + " Originator character_set_client collation_connection Database+Collation");
        };
    }

    static List<Row> engines() {
        return List.of(new Row()
                .set("ENGINE", "Lance")
                .set("SUPPORT", "DEFAULT")
                .set("COMMENT", "Versioned columnar tables with vector, text and scalar indexes")
                .set("TRANSACTIONS", "NO")
                .set("XA", "NO")
                .set("SAVEPOINTS", "NO"));
    }

    static List<Row> characterSets() {
        return List.of(
                characterSet("utf8mb4", "utf8mb4_bin", "UTF-8 Unicode", 4),
                characterSet("binary", "binary", "Bytes", 1));
    }

    private static Row characterSet(String name, String collation, String description, int bytes) {
        return new Row()
                .set("CHARACTER_SET_NAME", name)
                .set("DEFAULT_COLLATE_NAME", collation)
                .set("DESCRIPTION", description)
                .set("MAXLEN", bytes);
    }

    private static String purpose(Privilege privilege) {
        return switch (privilege) {
            case SHOW -> "See columns, indexes and jobs";
            case SELECT -> "Query and search";
            case ALTER -> "Change indexes and policies, compact and vacuum";
            case LOAD -> "Write rows";
            case CREATE -> "Create tables and databases";
            case DROP -> "Drop tables and databases";
            case ADMIN -> "Do all of that, and grant it to others";
        };
    }

    private static Listing none(String labels) {
        return Listing.ofText(SystemTable.labels(labels), List.of());
    }
}
