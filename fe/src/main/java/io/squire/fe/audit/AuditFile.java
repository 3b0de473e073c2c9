package io.squire.fe.audit;

import ch.qos.logback.core.ContextBase;
import ch.qos.logback.core.encoder.EncoderBase;
import ch.qos.logback.core.rolling.FixedWindowRollingPolicy;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.status.Status;
import ch.qos.logback.core.util.FileSize;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Appends lines to a log file, and keeps ten full files beside it. Thread-safe. */
public final class AuditFile implements Consumer<String>, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AuditFile.class);

    private static final int OLD_FILES = 10;
    private static final long FILE_BYTES = 100L << 20;

    private final RollingFileAppender<String> appender = new RollingFileAppender<>();

    public AuditFile(Path directory, String name) throws IOException {
        Path file = directory.resolve(name).toAbsolutePath();
        ContextBase context = new ContextBase();
        context.getStatusManager().add(status -> {
            if (status.getLevel() == Status.ERROR) {
                LOG.error("Log file {}: {}", file, status.getMessage(), status.getThrowable());
            }
        });
        appender.setContext(context);
        appender.setName("audit");
        appender.setFile(file.toString());
        appender.setEncoder(new LineEncoder());

        FixedWindowRollingPolicy rolling = new FixedWindowRollingPolicy();
        rolling.setContext(context);
        rolling.setParent(appender);
        rolling.setFileNamePattern(file.toString().replace("%", "\\%") + ".%i");
        rolling.setMaxIndex(OLD_FILES);
        rolling.start();
        appender.setRollingPolicy(rolling);

        SizeBasedTriggeringPolicy<String> trigger = new SizeBasedTriggeringPolicy<>();
        trigger.setContext(context);
        trigger.setMaxFileSize(new FileSize(FILE_BYTES));
        trigger.start();
        appender.setTriggeringPolicy(trigger);

        appender.start();
        if (!appender.isStarted()) {
            throw new IOException("Cannot write the log file " + file + "; check audit_log_dir");
        }
    }

    @Override
    public void accept(String line) {
        appender.doAppend(line);
    }

    @Override
    public void close() {
        appender.stop();
    }

    private static final class LineEncoder extends EncoderBase<String> {
        @Override
        public byte[] headerBytes() {
            return new byte[0];
        }

        @Override
        public byte[] encode(String line) {
            return (line + "\n").getBytes(StandardCharsets.UTF_8);
        }

        @Override
        public byte[] footerBytes() {
            return new byte[0];
        }
    }
}
