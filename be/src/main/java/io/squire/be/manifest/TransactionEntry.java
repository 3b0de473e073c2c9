package io.squire.be.manifest;

import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The transaction that made a version.
 *
 * @param indexNames the indexes that it adds or removes by name
 */
public record TransactionEntry(
        String uuid, Operation operation, Map<String, String> properties, Set<String> indexNames) {
    private static final Pattern FILE_NAME = Pattern.compile("\\d+-(.+)\\.txn");
    private static final int UUID_FIELD = 2;
    private static final int PROPERTIES = 4;

    /** The operations that Squire tells apart, with their field numbers. */
    public enum Operation {
        APPEND(100),
        DELETE(101),
        OVERWRITE(102),
        CREATE_INDEX(103),
        REWRITE(104),
        RESTORE(106),
        RESERVE_FRAGMENTS(107),
        UPDATE(108),
        UPDATE_CONFIG(110),
        OTHER(0);

        private final int field;

        Operation(int field) {
            this.field = field;
        }
    }

    static TransactionEntry of(Proto transaction) {
        Proto indexes = transaction.message(Operation.CREATE_INDEX.field);
        return new TransactionEntry(
                transaction.text(UUID_FIELD),
                Stream.of(Operation.values())
                        .filter(operation -> transaction.has(operation.field))
                        .findFirst()
                        .orElse(Operation.OTHER),
                transaction
                        .messages(PROPERTIES)
                        .collect(Collectors.toMap(
                                entry -> entry.text(1), entry -> entry.text(2), (first, last) -> last)),
                Stream.concat(indexes.messages(1), indexes.messages(2))
                        .map(index -> IndexEntry.of(index).name())
                        .collect(Collectors.toSet()));
    }

    static TransactionEntry named(String fileName) {
        Matcher name = FILE_NAME.matcher(fileName);
        return new TransactionEntry(name.matches() ? name.group(1) : "", Operation.OTHER, Map.of(), Set.of());
    }
}
