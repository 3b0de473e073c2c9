package io.squire.common.config;

import io.squire.common.Spelling;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** A node's checked settings. Thread-safe. */
public final class Config {
    private final Map<String, ConfigKey<?>> keys = new TreeMap<>();
    private final Map<String, String> texts = new ConcurrentHashMap<>();

    private Config(List<ConfigKey<?>> known) {
        known.forEach(key -> keys.put(key.name(), key));
    }

    /** Throws {@link ConfigException} for an unknown key or a bad value. */
    public static Config of(List<ConfigKey<?>> known, Map<String, String> settings) {
        Config config = new Config(known);
        config.texts.putAll(config.checked(settings));
        return config;
    }

    /** Throws {@link ConfigException}, naming the file, for anything wrong with it. */
    public static Config load(List<ConfigKey<?>> known, Path file) {
        try {
            return of(known, ConfigFile.read(file));
        } catch (ConfigException e) {
            throw new ConfigException(file + ": " + e.getMessage());
        }
    }

    public <T> T get(ConfigKey<T> key) {
        return key.parse(text(key));
    }

    public String text(ConfigKey<?> key) {
        return texts.getOrDefault(key.name(), key.defaultText());
    }

    /** A copy in which one key has another value. */
    public Config with(ConfigKey<?> key, String text) {
        Map<String, String> settings = new TreeMap<>(texts);
        settings.put(key.name(), text);
        return of(keys(), settings);
    }

    /** All keys, by name. */
    public List<ConfigKey<?>> keys() {
        return List.copyOf(keys.values());
    }

    /** Changes live settings: all of them, or none if one is refused. */
    public synchronized void update(Map<String, String> settings) {
        Map<String, String> changes = checked(settings);
        for (String name : changes.keySet()) {
            if (!key(name).live()) {
                throw new ConfigException(
                        "'" + name + "' cannot change while the node runs; set it in the config file and restart");
            }
        }
        texts.putAll(changes);
    }

    private Map<String, String> checked(Map<String, String> settings) {
        Map<String, String> checked = new LinkedHashMap<>();
        settings.forEach((name, text) -> {
            ConfigKey<?> key = key(name);
            key.parse(text);
            checked.put(key.name(), text.strip());
        });
        return checked;
    }

    private ConfigKey<?> key(String name) {
        ConfigKey<?> key = keys.get(name.strip().toLowerCase(Locale.ROOT));
        if (key == null) {
            throw new ConfigException("unknown key '" + name + "'" + Spelling.suggestion(name, keys.keySet()));
        }
        return key;
    }
}
