package io.squire.be.exec;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import io.squire.be.testing.Hold;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class TurnsTest {
    private final AtomicLong nanos = new AtomicLong();
    private final Turns turns = new Turns(2, new Ticker() {
        @Override
        public long read() {
            return nanos.get();
        }
    });

    @Test
    void aLongQueryGivesWayOnlyWhileAnotherUserIsActive() {
        Turns.Turn join = working("analyst");
        pass(5000);
        working("analyst").release();
        assertThat(join.shouldGiveWay()).isFalse();

        Turns.Turn search = working("tenant");
        assertThat(join.shouldGiveWay()).isTrue();
        assertThat(search.shouldGiveWay()).isFalse();

        search.release();
        pass(1000);
        assertThat(join.shouldGiveWay()).isTrue();
        pass(1);
        assertThat(join.shouldGiveWay()).isFalse();
    }

    @Test
    void timeAddsUpOverPagesButNotBetweenThem() {
        Turns.Turn export = working("analyst");
        pass(60);
        export.release();
        pass(5000);
        assertThat(export.take(Duration.ZERO)).isTrue();
        working("tenant").release();
        assertThat(export.shouldGiveWay()).isFalse();
        pass(60);
        assertThat(export.shouldGiveWay()).isTrue();
    }

    @Test
    void aPauseEndsEvenIfTheOtherUserNeverStops() {
        Turns.Turn scan = working("analyst");
        pass(5000);
        working("tenant");
        long start = nanos.get();

        scan.pause(() -> {
            pass(1);
            return true;
        });

        assertThat(Duration.ofNanos(nanos.get() - start)).isEqualTo(Duration.ofMillis(20));
    }

    @Test
    void aFreeTurnGoesToTheUserWhoHasFewest() {
        Turns.Turn first = working("analyst");
        working("analyst");
        assertThat(turns.of("analyst").take(Duration.ZERO)).isFalse();
        Turns.Turn second = working("b");
        Turns.Turn third = working("c");
        CompletableFuture<Boolean> analyst = queued("analyst");
        CompletableFuture<Boolean> tenant = queued("tenant");

        first.release();
        assertThat(tenant.join()).isTrue();
        second.release();
        third.release();
        assertThat(analyst).isNotDone();
    }

    private Turns.Turn working(String user) {
        Turns.Turn turn = turns.of(user);
        assertThat(turn.take(Duration.ZERO)).isTrue();
        return turn;
    }

    private CompletableFuture<Boolean> queued(String user) {
        CompletableFuture<Boolean> taken = new CompletableFuture<>();
        Thread thread = new Thread(() -> taken.complete(turns.of(user).take(Duration.ofMinutes(1))));
        thread.setDaemon(true);
        thread.start();
        Hold.until(() -> thread.getState() == Thread.State.TIMED_WAITING);
        return taken;
    }

    private void pass(long millis) {
        nanos.addAndGet(Duration.ofMillis(millis).toNanos());
    }
}
