package io.squire.fe.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TaskOrderTest {
    @Test
    void aCompactionThatIsAlwaysDueGoesFirstButStarvesNoOtherTask() {
        TaskOrder order = new TaskOrder();
        List<String> due = List.of("compact", "refresh", "clean");
        List<String> started = new ArrayList<>();
        for (int job = 0; job < 60; job++) {
            String first = due.stream().sorted(order.starvedFirst()).findFirst().orElseThrow();
            started.add(first);
            order.passOver(due.stream().filter(task -> !task.equals(first)).toList());
        }
        assertThat(started.subList(0, TaskOrder.MAX_PASSED_OVER)).containsOnly("compact");
        int window = TaskOrder.MAX_PASSED_OVER + due.size();
        for (int job = 0; job + window <= started.size(); job++) {
            assertThat(started.subList(job, job + window)).containsAll(due);
        }
    }
}
