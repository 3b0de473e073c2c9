package io.squire.fe.service;

import io.squire.common.Messages;
import io.squire.common.TextFiles;
import io.squire.fe.audit.Caller;
import io.squire.fe.cluster.Editor;
import io.squire.fe.cluster.LeaderLink;
import io.squire.fe.config.FeConfig;
import io.squire.fe.error.SqlException;
import io.squire.fe.job.Services;
import io.squire.fe.journal.Group;
import io.squire.fe.state.Account;
import io.squire.fe.state.Password;
import io.squire.fe.time.Budget;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sees to root's password before a frontend opens its ports. */
public final class RootPassword {
    private static final Logger LOG = LoggerFactory.getLogger(RootPassword.class);
    private static final int MAX_FILE_BYTES = 4096;

    private RootPassword() {}

    /** May wait for a leader. The message of a failure names its cause and remedy. */
    public static void ensure(Services services, LeaderLink leader) throws IOException {
        boolean exposed = !services.config().get(FeConfig.BIND_ADDRESS).isLoopbackAddress();
        Optional<Path> file = services.config().get(FeConfig.INITIAL_ROOT_PASSWORD);
        while ((exposed || file.isPresent()) && !services.state().users().rootHasPassword()) {
            Budget budget = Budget.start(services.clock(), Group.PATIENCE);
            if (!leader.inTouch(budget)) {
                LOG.warn("Waiting for a leader before the ports open");
            } else if (!services.state().users().rootHasPassword()) {
                Password password = read(file.orElseThrow(() -> new IOException(
                        "bind_address is beyond loopback, and root has no password; set initial_root_password_file, or start on"
                                + " 127.0.0.1 and run SET PASSWORD = PASSWORD('...')")));
                try {
                    new Accounts(services, new Editor(services, leader))
                            .setPassword(
                                    new Caller("initial_root_password_file", 0, budget),
                                    Account.ROOT.name(),
                                    password,
                                    false);
                } catch (SqlException e) {
                    throw new IOException("Cannot give root its first password: " + e.getMessage(), e);
                }
            }
        }
    }

    private static Password read(Path file) throws IOException {
        try {
            Password password = Password.of(TextFiles.read(file, MAX_FILE_BYTES).strip());
            if (password.equals(Password.NONE)) {
                throw new IOException("it is empty");
            }
            return password;
        } catch (IOException | SqlException e) {
            throw new IOException("Cannot use initial_root_password_file " + file + ": " + Messages.of(e), e);
        }
    }
}
