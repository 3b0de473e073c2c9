package io.squire.fe.state;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** The users that the journal holds, and root. Only the journal changes them; any thread may read. */
public final class AccountTable {
    private final NavigableMap<String, Account> byName =
            new ConcurrentSkipListMap<>(Map.of(Account.ROOT.name(), Account.ROOT));
    private final Map<String, ApiKey> keysByHash = new ConcurrentHashMap<>();
    private volatile long lastId;

    /** By name. */
    public List<Account> list() {
        return List.copyOf(byName.values());
    }

    public Optional<Account> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    public boolean rootHasPassword() {
        return !find(Account.ROOT.name()).orElseThrow().password().equals(Password.NONE);
    }

    public long lastId() {
        return lastId;
    }

    /** By name. */
    public List<ApiKey> keys() {
        return keysByHash.values().stream()
                .sorted(Comparator.comparing(ApiKey::name))
                .toList();
    }

    public Optional<ApiKey> keyNamed(String name) {
        return keysByHash.values().stream()
                .filter(key -> key.name().equals(name))
                .findFirst();
    }

    public Optional<Account> holderOf(String key) {
        return Optional.ofNullable(keysByHash.get(ApiKey.hashOf(key))).flatMap(known -> find(known.user()));
    }

    void put(ApiKey key) {
        keysByHash.put(key.hash(), key);
    }

    void removeKey(String name) {
        keysByHash.values().removeIf(key -> key.name().equals(name));
    }

    void put(Account account) {
        byName.put(account.name(), account);
        skipIdsTo(account.id());
    }

    void skipIdsTo(long id) {
        lastId = Math.max(lastId, id);
    }

    void remove(String name) {
        keysByHash.values().removeIf(key -> key.user().equals(name));
        byName.remove(name);
    }

    /** A later catalog of the same name may be over other data. */
    void revokeWithin(String catalog) {
        byName.replaceAll((name, account) -> account.with(account.grants().stream()
                .filter(grant -> !Scope.of(catalog).contains(grant.scope()))
                .toList()));
    }
}
