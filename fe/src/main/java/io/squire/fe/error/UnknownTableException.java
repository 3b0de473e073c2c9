package io.squire.fe.error;

/** 1051, with a guess at the name that was meant, which not every user may be shown. */
public final class UnknownTableException extends SqlException {
    private final String plain;

    public UnknownTableException(String message, String suggestion) {
        super(ErrorCode.UNKNOWN_TABLE, message + suggestion);
        this.plain = message;
    }

    public SqlException withoutSuggestion() {
        return new SqlException(code(), plain);
    }
}
