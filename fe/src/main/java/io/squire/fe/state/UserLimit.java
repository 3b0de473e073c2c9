package io.squire.fe.state;

import io.squire.common.Spelling;
import io.squire.common.config.ValueType;
import io.squire.fe.error.SqlException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** What SET PROPERTY can limit for a user. The constants' names are part of the stored format. */
public enum UserLimit {
    MAX_QUERY_INSTANCES,
    MAX_USER_CONNECTIONS,
    /** In seconds. */
    QUERY_TIMEOUT;

    /** As in Doris, this value stands for no limit. */
    public static final int NONE = -1;

    public static UserLimit named(String key) {
        List<String> keys = Stream.of(values()).map(UserLimit::key).toList();
        int found = keys.indexOf(key.strip().toLowerCase(Locale.ROOT));
        if (found < 0) {
            throw SqlException.generic("Unknown user property '" + key + "'; the properties are "
                    + String.join(", ", keys) + Spelling.suggestion(key, keys));
        }
        return values()[found];
    }

    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Empty for a value that removes the limit. */
    public Optional<Integer> parse(String text) {
        int value = text.isBlank()
                ? NONE
                : ValueType.integer(NONE, Integer.MAX_VALUE)
                        .parse(text.strip())
                        .orElseThrow(() -> SqlException.generic("Property '" + key()
                                + "' must be a whole number from 1 to " + Integer.MAX_VALUE + ", or -1 for no limit"));
        return Optional.of(value).filter(limit -> limit > 0);
    }
}
