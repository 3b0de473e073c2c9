package io.squire.fe.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.Channel;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import org.junit.jupiter.api.Test;

class BacklogTest {
    @Test
    void theClientWithoutProgressGoesFirst() {
        Backlog backlog = new Backlog(100);
        List<Channel> clients = List.of(new EmbeddedChannel(), new EmbeddedChannel(), new EmbeddedChannel());
        backlog.add(clients.get(0), 50);
        backlog.add(clients.get(1), 50);
        backlog.sent(clients.get(0), 10);

        backlog.add(clients.get(2), 60);

        assertThat(clients).map(Channel::isOpen).containsExactly(true, false, true);
    }
}
