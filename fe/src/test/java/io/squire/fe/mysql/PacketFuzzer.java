package io.squire.fe.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.google.common.primitives.Bytes;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.service.Authenticator;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.LoggerFactory;

/** A Jazzer target: any bytes from a client, through the decoder, the login and the commands. */
public final class PacketFuzzer {
    private static final ServerLimits LIMITS = new ServerLimits(1, 4096, Duration.ofHours(1), Duration.ofHours(1), 0);

    private PacketFuzzer() {}

    /** Once as it is, and once after a login and a PREPARE, which chance would seldom get past. */
    public static void fuzzerTestOneInput(byte[] input) {
        converse(input);
        converse(Bytes.concat(opening(), input));
        converse(Bytes.concat(opening(), frame(Bytes.concat(bytes("\27\1\0\0\0\0\1\0\0\0"), input))));
    }

    /** A conversation without errors. */
    static byte[] sample() {
        return Bytes.concat(
                opening(),
                frame(bytes("\30\1\0\0\0\1\0ahead")),
                frame(bytes("\27\1\0\0\0\0\1\0\0\0\0\1\14\0\u00fd\0\7\u00e8\7\2\35\1\2\3")),
                frame(bytes("\31\1\0\0\0")),
                frame(bytes("\3echo a")));
    }

    /** Gives the numbers of the errors sent, and throws if the server logged a failure of its own. */
    @CanIgnoreReturnValue
    static List<Integer> converse(byte[] input) {
        Logger log = (Logger) LoggerFactory.getLogger("io.squire.fe.mysql");
        ListAppender<ILoggingEvent> events = new ListAppender<>();
        events.start();
        log.addAppender(events);
        EmbeddedChannel channel = new EmbeddedChannel();
        try {
            new ClientHandler(server(), channel, new InetSocketAddress(InetAddress.getLoopbackAddress(), 1), 1)
                    .attach();
            channel.pipeline().fireChannelActive();
            channel.writeInbound(Unpooled.wrappedBuffer(input));
            channel.runPendingTasks();
            assertThat(events.list).noneMatch(event -> event.getLevel().isGreaterOrEqual(Level.WARN));
            return errors(Unpooled.wrappedBuffer(channel.outboundMessages().toArray(ByteBuf[]::new)));
        } finally {
            log.detachAppender(events);
            channel.close().syncUninterruptibly();
        }
    }

    private static MysqlServer.Shared server() {
        Authenticator onlyRoot = attempt -> {
            if (!attempt.user().equals("root")) {
                throw new SqlException(ErrorCode.ACCESS_DENIED, attempt.user());
            }
            return 0;
        };
        return new MysqlServer.Shared(
                LIMITS,
                Tls.OFF,
                onlyRoot,
                client -> new EchoSession(false),
                MoreExecutors.newDirectExecutorService(),
                new Semaphore(1),
                new CursorQuota(0),
                new SecureRandom(),
                new AtomicLong(),
                Clock.systemUTC(),
                Instant.EPOCH);
    }

    private static List<Integer> errors(ByteBuf replies) {
        List<Integer> errors = new ArrayList<>();
        while (replies.isReadable()) {
            int length = replies.readUnsignedMediumLE();
            ByteBuf packet = replies.skipBytes(1).readSlice(length);
            // The echo of no parameters is a row without bytes.
            if (packet.isReadable() && packet.readUnsignedByte() == 0xff) {
                errors.add(packet.readUnsignedShortLE());
            }
        }
        return errors;
    }

    private static byte[] opening() {
        return Bytes.concat(
                frame(RawClient.response(Capabilities.OFFERED, "root", "known", "caching_sha2_password")),
                frame(bytes("\26select ?,?")));
    }

    private static byte[] frame(byte[] payload) {
        return ByteBufUtil.getBytes(
                Unpooled.buffer().writeMediumLE(payload.length).writeByte(0).writeBytes(payload));
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.ISO_8859_1);
    }
}
