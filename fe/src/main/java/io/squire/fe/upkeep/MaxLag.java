package io.squire.fe.upkeep;

import io.squire.fe.state.ClusterState;
import io.squire.fe.state.TableName;
import io.squire.fe.table.TableIndexes;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TIndexHealth;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The max_lag that each index of one table is held to, whoever built it. */
record MaxLag(ClusterState state, TableName table, String uri) {
    record Lag(long actualMs, Duration limit) {
        boolean isOverdue() {
            return actualMs > limit.toMillis();
        }
    }

    /** A table's policy leaves out the indexes that Squire cannot build. */
    Optional<Duration> of(TIndexHealth index) {
        return TableIndexes.evidentObstacle(index).isEmpty()
                ? state.maxLag(table, uri, index.getName())
                : state.kept()
                        .find(uri, index.getName())
                        .flatMap(kept -> kept.policy().maxLag());
    }

    /** Of the indexes that have a limit and lack rows. */
    List<Lag> lags(TDescribeResult described, long nowMs) {
        return described.getHealth().stream()
                .filter(index -> index.getUnindexed_rows() > 0)
                .flatMap(index -> of(index).map(limit -> new Lag(Condition.lagMs(index, nowMs), limit)).stream())
                .toList();
    }
}
