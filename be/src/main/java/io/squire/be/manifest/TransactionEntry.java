package io.squire.be.manifest;

import io.squire.be.proto.IndexPb;
import io.squire.be.proto.TransactionPb;
import io.squire.be.proto.TransactionPb.OperationCase;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The transaction that made a version.
 *
 * @param operation not set for one that Squire does not tell apart
 * @param indexNames the indexes that it adds or removes by name
 */
public record TransactionEntry(
        String uuid, OperationCase operation, Map<String, String> properties, Set<String> indexNames) {
    /** The property that marks Squire's commits. */
    public static final String BY_SQUIRE = "squire.commit";

    private static final Pattern FILE_NAME = Pattern.compile("\\d+-(.+)\\.txn");

    static TransactionEntry of(TransactionPb transaction) {
        TransactionPb.IndexChange indexes = transaction.getCreateIndex();
        return new TransactionEntry(
                transaction.getUuid(),
                transaction.getOperationCase(),
                transaction.getPropertiesMap(),
                Stream.concat(indexes.getAddedList().stream(), indexes.getRemovedList().stream())
                        .map(IndexPb::getName)
                        .collect(Collectors.toSet()));
    }

    /** Under {@code _transactions}. */
    public static String fileName(TransactionPb transaction) {
        return transaction.getReadVersion() + "-" + transaction.getUuid() + ".txn";
    }

    static TransactionEntry named(String fileName) {
        Matcher name = FILE_NAME.matcher(fileName);
        return new TransactionEntry(
                name.matches() ? name.group(1) : "", OperationCase.OPERATION_NOT_SET, Map.of(), Set.of());
    }
}
