package io.squire.common.config;

/** A setting that is unknown or has a bad value. The message names the key. */
public final class ConfigException extends RuntimeException {
    public ConfigException(String message) {
        super(message);
    }
}
