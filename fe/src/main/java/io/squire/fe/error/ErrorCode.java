package io.squire.fe.error;

/** Every error that a client can get. Numbers are never reused; 5103 is retired. */
public enum ErrorCode {
    DATABASE_EXISTS(1007, "HY000"),
    TOO_MANY_CONNECTIONS(1040, "08004"),
    BAD_HANDSHAKE(1043, "08S01"),
    DATABASE_ACCESS_DENIED(1044, "42000"),
    ACCESS_DENIED(1045, "28000"),
    NO_DATABASE_SELECTED(1046, "3D000"),
    UNKNOWN_COMMAND(1047, "08S01"),
    UNKNOWN_DATABASE(1049, "42000"),
    TABLE_EXISTS(1050, "42S01"),
    UNKNOWN_TABLE(1051, "42S02"),
    DUPLICATE_KEY(1062, "23000"),
    PARSE_ERROR(1064, "42000"),
    NO_SUCH_THREAD(1094, "HY000"),
    KILL_DENIED(1095, "HY000"),
    /** Doris's number for whatever has none of its own. */
    GENERIC(1105, "HY000"),
    NO_SUCH_GRANT(1141, "42000"),
    TABLE_ACCESS_DENIED(1142, "42000"),
    PACKET_TOO_LARGE(1153, "08S01"),
    UNKNOWN_SYSTEM_VARIABLE(1193, "HY000"),
    NOT_ROLLED_BACK(1196, "HY000"),
    WRONG_ARGUMENTS(1210, "HY000"),
    USER_LIMIT_REACHED(1226, "42000"),
    PRIVILEGE_NEEDED(1227, "42000"),
    WRONG_VALUE_FOR_VARIABLE(1231, "42000"),
    UNKNOWN_PREPARED_STATEMENT(1243, "HY000"),
    QUERY_INTERRUPTED(1317, "70100"),
    USER_OPERATION_FAILED(1396, "HY000"),
    NO_OPEN_CURSOR(1421, "HY000"),
    TOO_MANY_PREPARED_STATEMENTS(1461, "42000"),
    READ_ONLY_TRANSACTION(1792, "25006"),
    QUERY_TIMEOUT(3024, "HY000"),
    TLS_REQUIRED(3159, "HY000"),
    ACCOUNT_LOCKED(3955, "HY000"),
    INDEX_INVALID(5100, "42000"),
    INDEX_OPERATION_NOT_SUPPORTED(5101, "42000"),
    MUTATION_DISABLED(5102, "42000"),
    /** The mutation may or may not have been committed. */
    MUTATION_INDETERMINATE(5104, "HY000"),
    MUTATION_COMMITTED_REFRESH_INCOMPLETE(5105, "HY000"),
    MUTATION_BUSY(5106, "HY000"),
    MUTATION_REFRESH_FAILED(5107, "HY000"),
    /** Proven: nothing was committed, and nothing will be. */
    MUTATION_REJECTED(5108, "HY000"),
    JOB_NOT_FOUND(5109, "42000"),
    JOB_WRONG_STATE(5110, "HY000"),
    /** Proven: nothing was written, and the same write may well succeed later. */
    WRITE_UNAVAILABLE(5111, "HY000");

    private final int number;
    private final String sqlState;

    ErrorCode(int number, String sqlState) {
        this.number = number;
        this.sqlState = sqlState;
    }

    /** Whether the user lacks a privilege. */
    public boolean isDenial() {
        return this == DATABASE_ACCESS_DENIED
                || this == TABLE_ACCESS_DENIED
                || this == PRIVILEGE_NEEDED
                || this == KILL_DENIED;
    }

    public int number() {
        return number;
    }

    public String sqlState() {
        return sqlState;
    }

    /** Unless the failure itself knows better. */
    Blame blame() {
        return switch (this) {
            case TOO_MANY_CONNECTIONS, USER_LIMIT_REACHED, TOO_MANY_PREPARED_STATEMENTS, QUERY_TIMEOUT, MUTATION_BUSY ->
                Blame.LIMIT;
            case MUTATION_REJECTED -> Blame.JOB;
            case MUTATION_INDETERMINATE,
                    MUTATION_COMMITTED_REFRESH_INCOMPLETE,
                    MUTATION_REFRESH_FAILED,
                    WRITE_UNAVAILABLE -> Blame.SERVER;
            default -> Blame.USER;
        };
    }
}
