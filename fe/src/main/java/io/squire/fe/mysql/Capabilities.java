package io.squire.fe.mysql;

/** The capability flags of the protocol that this server looks at. */
final class Capabilities {
    static final int LONG_PASSWORD = 1;
    static final int LONG_FLAG = 1 << 2;
    static final int CONNECT_WITH_DB = 1 << 3;
    static final int PROTOCOL_41 = 1 << 9;
    static final int SSL = 1 << 11;
    static final int TRANSACTIONS = 1 << 13;
    static final int SECURE_CONNECTION = 1 << 15;
    static final int MULTI_RESULTS = 1 << 17;
    static final int PLUGIN_AUTH = 1 << 19;
    static final int CONNECT_ATTRS = 1 << 20;
    static final int PLUGIN_AUTH_LENENC_DATA = 1 << 21;

    /**
     * Not DEPRECATE_EOF. With it, Connector/J under useCursorFetch takes the end of an empty result that has no cursor for
     * the end of its columns, and waits for ever.
     */
    static final int OFFERED = LONG_PASSWORD
            | LONG_FLAG
            | CONNECT_WITH_DB
            | PROTOCOL_41
            | TRANSACTIONS
            | SECURE_CONNECTION
            | MULTI_RESULTS
            | PLUGIN_AUTH
            | CONNECT_ATTRS
            | PLUGIN_AUTH_LENENC_DATA;

    private Capabilities() {}

    static boolean has(int flags, int flag) {
        return (flags & flag) != 0;
    }
}
