package io.squire.fe.index;

import io.squire.fe.state.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** An index statement as parsed, with its table's name completed and nothing else checked. */
public sealed interface IndexCommand {
    TableName table();

    String name();

    /** The statement for the audit log. */
    String describe();

    /**
     * CREATE [OR REPLACE] INDEX.
     *
     * @param columns each a path, with several parts for a member of a struct
     * @param using the word after USING
     * @param properties as typed, in order, repeats included
     */
    record Create(
            TableName table,
            String name,
            boolean orReplace,
            boolean ifNotExists,
            List<List<String>> columns,
            Optional<String> using,
            List<Map.Entry<String, String>> properties)
            implements IndexCommand {
        @Override
        public String describe() {
            return "CREATE %sINDEX %s%s ON %s (%s)%s%s"
                    .formatted(
                            orReplace ? "OR REPLACE " : "",
                            ifNotExists ? "IF NOT EXISTS " : "",
                            name,
                            table,
                            columns.stream().map(path -> String.join(".", path)).collect(Collectors.joining(", ")),
                            using.map(type -> " USING " + type).orElse(""),
                            properties.isEmpty() ? "" : " PROPERTIES " + properties);
        }
    }

    record Build(TableName table, String name) implements IndexCommand {
        @Override
        public String describe() {
            return "BUILD INDEX %s ON %s".formatted(name, table);
        }
    }

    record Drop(TableName table, String name, boolean ifExists) implements IndexCommand {
        @Override
        public String describe() {
            return "DROP INDEX %s%s ON %s".formatted(ifExists ? "IF EXISTS " : "", name, table);
        }
    }
}
