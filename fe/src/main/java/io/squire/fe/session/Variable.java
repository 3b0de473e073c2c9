package io.squire.fe.session;

import io.squire.common.Release;
import io.squire.common.Spelling;
import io.squire.common.config.ValueType;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Value;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The system variables. All but the first four exist because drivers read or set them, and have no effect. */
enum Variable {
    QUERY_TIMEOUT(3600, number(1, Integer.MAX_VALUE)),
    LANCE_INDEX_ASYNC(0, flag()),
    TIME_ZONE("UTC", zone()),
    SQL_SELECT_LIMIT(Long.MAX_VALUE, number(0, Long.MAX_VALUE)),

    AUTOCOMMIT(1, flag()),
    AUTO_INCREMENT_INCREMENT(1, null),
    CHARACTER_SET_CLIENT("utf8mb4", charset()),
    CHARACTER_SET_CONNECTION("utf8mb4", charset()),
    CHARACTER_SET_DATABASE("utf8mb4", null),
    CHARACTER_SET_RESULTS("utf8mb4", charset()),
    CHARACTER_SET_SERVER("utf8mb4", null),
    COLLATION_CONNECTION("utf8mb4_general_ci", text()),
    COLLATION_DATABASE("utf8mb4_bin", null),
    COLLATION_SERVER("utf8mb4_bin", null),
    DEFAULT_STORAGE_ENGINE("Lance", null),
    HAVE_QUERY_CACHE("NO", null),
    HAVE_SSL("DISABLED", null),
    INIT_CONNECT("", null),
    INTERACTIVE_TIMEOUT(ClientSession.IDLE_TIMEOUT.toSeconds(), number(1, Integer.MAX_VALUE)),
    LICENSE("", null),
    LOWER_CASE_TABLE_NAMES(0, null),
    MAX_ALLOWED_PACKET(ClientSession.PACKET_BYTES, null),
    NET_BUFFER_LENGTH(16_384, null),
    NET_READ_TIMEOUT(60, number(1, Integer.MAX_VALUE)),
    NET_WRITE_TIMEOUT(60, number(1, Integer.MAX_VALUE)),
    PERFORMANCE_SCHEMA(0, null),
    QUERY_CACHE_SIZE(0, null),
    QUERY_CACHE_TYPE("OFF", null),
    SOCKET("", null),
    SQL_AUTO_IS_NULL(0, flag()),
    SQL_MODE("STRICT_TRANS_TABLES", sqlMode()),
    SQL_SAFE_UPDATES(0, flag()),
    SYSTEM_TIME_ZONE("UTC", null),
    TRANSACTION_ISOLATION(
            "REPEATABLE-READ",
            ValueType.oneOf("READ-UNCOMMITTED", "READ-COMMITTED", "REPEATABLE-READ", "SERIALIZABLE")
                    .map(Value::of)),
    TRANSACTION_READ_ONLY(0, flag()),
    VERSION(ClientSession.VERSION, null),
    VERSION_COMMENT("Squire " + Release.VERSION, null),
    WAIT_TIMEOUT(ClientSession.IDLE_TIMEOUT.toSeconds(), number(1, Integer.MAX_VALUE));

    private static final int MAX_TEXT_CHARS = 1024;

    @SuppressWarnings("ImmutableEnumChecker") // Both are records of immutable parts.
    private final Value initial;

    @SuppressWarnings("ImmutableEnumChecker")
    private final @Nullable ValueType<Value> type;

    Variable(long initial, @Nullable ValueType<Value> type) {
        this.initial = Value.of(initial);
        this.type = type;
    }

    Variable(String initial, @Nullable ValueType<Value> type) {
        this.initial = Value.of(initial);
        this.type = type;
    }

    static Variable named(String name) {
        // MySQL 5 spelt the transaction variables tx_.
        String wanted = name.toLowerCase(Locale.ROOT).replaceFirst("^tx_", "transaction_");
        return Stream.of(values())
                .filter(variable -> variable.sqlName().equals(wanted))
                .findFirst()
                .orElseThrow(() -> new SqlException(
                        ErrorCode.UNKNOWN_SYSTEM_VARIABLE,
                        "Unknown system variable '" + name + "'"
                                + Spelling.suggestion(
                                        name,
                                        Stream.of(values())
                                                .map(Variable::sqlName)
                                                .toList())));
    }

    String sqlName() {
        return name().toLowerCase(Locale.ROOT);
    }

    Value initial() {
        return initial;
    }

    /** The value as it is stored. */
    Value checked(Value value) {
        ValueType<Value> allowed = type;
        if (allowed == null) {
            throw new SqlException(ErrorCode.WRONG_VALUE_FOR_VARIABLE, "Variable '" + sqlName() + "' is read-only");
        }
        if (value.isNull() && this == CHARACTER_SET_RESULTS) {
            return value;
        }
        return Optional.of(value)
                .filter(given -> !given.isNull() && given.text().length() <= MAX_TEXT_CHARS)
                .flatMap(given -> allowed.parse(given.text()))
                .orElseThrow(() -> new SqlException(
                        ErrorCode.WRONG_VALUE_FOR_VARIABLE,
                        "Variable '" + sqlName() + "' must be " + allowed.expected() + ", but got " + value.quoted()));
    }

    private static ValueType<Value> number(long min, long max) {
        return ValueType.wholeNumber(min, max).map(Value::of);
    }

    private static ValueType<Value> flag() {
        return ValueType.oneOf("true", "false", "on", "off", "1", "0").map(word -> Value.of(word.matches("true|on|1")));
    }

    private static ValueType<Value> text() {
        return new ValueType<>(
                "text of at most " + MAX_TEXT_CHARS + " characters", text -> Optional.of(Value.of(text)));
    }

    private static ValueType<Value> charset() {
        return ValueType.oneOf("utf8mb4", "utf8mb3", "utf8", "binary").map(Value::of);
    }

    /** A driver that saw these modes set would quote text in a way that the parser does not read. */
    private static ValueType<Value> sqlMode() {
        return new ValueType<>(
                "a list of modes without ANSI, ANSI_QUOTES and NO_BACKSLASH_ESCAPES",
                text -> Optional.of(text.toUpperCase(Locale.ROOT))
                        .filter(modes -> !modes.contains("ANSI") && !modes.contains("NO_BACKSLASH_ESCAPES"))
                        .map(Value::of));
    }

    private static ValueType<Value> zone() {
        return new ValueType<>("a zone such as 'UTC', '+08:00' or 'Europe/Paris'", text -> {
            try {
                String id = text.equalsIgnoreCase("system") || text.equalsIgnoreCase("utc")
                        ? "UTC"
                        : text.replaceFirst("^([+-])(\\d):", "$10$2:");
                return Optional.of(Value.of(ZoneId.of(id).getId().replaceFirst("^Z$", "+00:00")));
            } catch (DateTimeException e) {
                return Optional.empty();
            }
        });
    }
}
