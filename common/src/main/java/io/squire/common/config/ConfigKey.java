package io.squire.common.config;

/**
 * One setting of a node.
 *
 * @param live whether it can change while the node runs
 */
public record ConfigKey<T>(String name, ValueType<T> type, String defaultText, boolean live, String description) {
    public static <T> ConfigKey<T> fixed(String name, ValueType<T> type, String defaultText, String description) {
        return new ConfigKey<>(name, type, defaultText, false, description);
    }

    public static <T> ConfigKey<T> live(String name, ValueType<T> type, String defaultText, String description) {
        return new ConfigKey<>(name, type, defaultText, true, description);
    }

    T parse(String text) {
        return type.parse(text)
                .orElseThrow(() ->
                        new ConfigException("'" + name + "' must be " + type.expected() + ", but is '" + text + "'"));
    }
}
