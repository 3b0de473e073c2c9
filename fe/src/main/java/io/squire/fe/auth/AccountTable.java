package io.squire.fe.auth;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The users that the journal holds, and root. One thread changes it, and any may read. */
public final class AccountTable {
    private volatile ImmutableSortedMap<String, Account> byName =
            ImmutableSortedMap.of(Account.ROOT.name(), Account.ROOT);
    private volatile long lastId;

    /** By name. */
    public List<Account> list() {
        return byName.values().asList();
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

    public void put(Account account) {
        restore(Stream.concat(others(account.name()), Stream.of(account)).toList(), Math.max(lastId, account.id()));
    }

    public void remove(String name) {
        restore(others(name).toList(), lastId);
    }

    /** A later catalog of the same name may be over other data. */
    public void revokeWithin(String catalog) {
        Scope dropped = Scope.of(catalog);
        restore(
                list().stream()
                        .map(account -> account.with(account.grants().stream()
                                .filter(grant -> !dropped.contains(grant.scope()))
                                .toList()))
                        .toList(),
                lastId);
    }

    public void restore(List<Account> accounts, long last) {
        byName = ImmutableSortedMap.copyOf(Maps.uniqueIndex(accounts, Account::name));
        lastId = last;
    }

    private Stream<Account> others(String name) {
        return list().stream().filter(account -> !account.name().equals(name));
    }
}
