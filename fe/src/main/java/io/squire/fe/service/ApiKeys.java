package io.squire.fe.service;

import io.squire.fe.audit.Caller;
import io.squire.fe.cluster.Editor;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.state.Account;
import io.squire.fe.state.AccountTable;
import io.squire.fe.state.ApiKey;
import io.squire.fe.state.Change;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Makes and drops the keys of the HTTP port. Whether the caller may do so has been checked before. Thread-safe. */
public final class ApiKeys {
    private static final int MAX_KEYS = 10_000;
    private static final int KEY_BYTES = 32;
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{Nd}_.@-]{1,64}");

    private final SecureRandom random = new SecureRandom();
    private final Services services;
    private final Editor editor;
    private final Accounts accounts;

    public ApiKeys(Services services, Editor editor) {
        this.services = services;
        this.editor = editor;
        this.accounts = new Accounts(services, editor);
    }

    /** Those of the user, or all for who administers all. */
    public List<ApiKey> seenBy(Account user) {
        return services.state().users().keys().stream()
                .filter(key -> isSeen(key, user))
                .toList();
    }

    /** Returns the key, which is kept nowhere. */
    public String create(Caller caller, String name, String user) {
        byte[] bytes = new byte[KEY_BYTES];
        random.nextBytes(bytes);
        String key = "sq_" + HexFormat.of().formatHex(bytes);
        editor.edit(caller, "CREATE API KEY " + name + " FOR " + user, "SHOW API KEYS", () -> {
            TableStatements.requireLevel(services.state(), 2);
            AccountTable users = services.state().users();
            if (!NAME.matcher(name).matches()) {
                throw SqlException.generic("The name of a key has 1 to 64 letters, digits and _ . @ -");
            }
            if (users.keyNamed(name).isPresent()) {
                throw SqlException.generic(
                        "There is already an API key '" + name + "'; drop it, or choose another name");
            }
            if (users.keys().size() >= MAX_KEYS) {
                throw SqlException.generic("There are already " + MAX_KEYS + " API keys, which is the limit; drop one");
            }
            return Optional.of(new Change.ApiKeySaved(new ApiKey(
                    name,
                    accounts.get(user).name(),
                    ApiKey.hashOf(key),
                    services.clock().millis())));
        });
        return key;
    }

    /** A key that the user does not see is one that does not exist. */
    public void drop(Caller caller, Account user, String name, boolean ifExists) {
        editor.edit(caller, "DROP API KEY " + name, "SHOW API KEYS", () -> {
            Optional<ApiKey> key = services.state().users().keyNamed(name).filter(found -> isSeen(found, user));
            if (key.isEmpty() && !ifExists) {
                throw SqlException.generic("There is no API key '" + name + "'; see SHOW API KEYS");
            }
            return key.map(found -> new Change.ApiKeyDropped(name));
        });
    }

    private static boolean isSeen(ApiKey key, Account user) {
        return user.administersAll() || key.user().equals(user.name());
    }
}
