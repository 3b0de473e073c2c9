package io.squire.be.manifest;

import com.google.common.primitives.Longs;
import io.squire.be.proto.IndexPb;
import io.squire.be.proto.TransactionPb;
import io.squire.be.proto.TransactionPb.OperationCase;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The transaction that made a version. */
public record TransactionEntry(TransactionPb message) {
    /** The property that marks Squire's commits. */
    public static final String BY_SQUIRE = "squire.commit";

    /** Its value for a version that changes nothing, and exists to conflict with the writes of old handles. */
    public static final String GUARD = "guard";

    /** Its value for a version that holds clients' writes. */
    public static final String WRITE = "write";

    /** The property with which the last guard of a set names the newest version that may be removed behind it. */
    public static final String GUARDS_UP_TO = "squire.guards_up_to";

    /** The property with which it also names the newest version whose columns do not fit an older handle's rows. */
    public static final String BREAKING_CHANGE = "squire.breaking_change";

    private static final Pattern FILE_NAME = Pattern.compile("\\d+-(.+)\\.txn");

    public String uuid() {
        return message.getUuid();
    }

    /** Not set for one that Squire does not tell apart. */
    public OperationCase operation() {
        return message.getOperationCase();
    }

    public Map<String, String> properties() {
        return message.getPropertiesMap();
    }

    /** The indexes that it adds or removes by name. */
    public Set<String> indexNames() {
        TransactionPb.IndexChange indexes = message.getCreateIndex();
        return Stream.concat(indexes.getAddedList().stream(), indexes.getRemovedList().stream())
                .map(IndexPb::getName)
                .collect(Collectors.toSet());
    }

    public boolean isGuard() {
        return GUARD.equals(properties().get(BY_SQUIRE));
    }

    /** Zero unless it completes a set of guards. */
    public long guardsUpTo() {
        return number(GUARDS_UP_TO);
    }

    /** Zero unless it completes a set of guards, and the table has had such a change. */
    public long breakingChange() {
        return number(BREAKING_CHANGE);
    }

    private long number(String property) {
        return Objects.requireNonNullElse(Longs.tryParse(properties().getOrDefault(property, "")), 0L);
    }

    /** Whether other writers see that it leaves every fragment as it was. */
    boolean keepsFragments() {
        return switch (operation()) {
            case CREATE_INDEX, RESERVE_FRAGMENTS, UPDATE_CONFIG -> true;
            default -> false;
        };
    }

    /** Under {@code _transactions}. */
    public static String fileName(TransactionPb transaction) {
        return transaction.getReadVersion() + "-" + transaction.getUuid() + ".txn";
    }

    static TransactionEntry named(String fileName) {
        Matcher name = FILE_NAME.matcher(fileName);
        return new TransactionEntry(TransactionPb.newBuilder()
                .setUuid(name.matches() ? name.group(1) : "")
                .build());
    }
}
