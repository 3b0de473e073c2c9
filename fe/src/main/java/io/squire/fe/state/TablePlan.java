package io.squire.fe.state;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A job that has its whole dataset to itself, as far as Squire's other jobs go. */
public sealed interface TablePlan extends Plan {
    /** As users see it. */
    enum Kind {
        OPTIMIZE,
        REFRESH,
        VACUUM
    }

    Target target();

    @Override
    default TableName table() {
        return target().table();
    }

    @Override
    default List<String> catalogLocation() {
        return target().catalogLocation();
    }

    @Override
    default String uri() {
        return target().uri();
    }

    @Override
    default Claim claim() {
        return new Claim(uri(), Optional.empty());
    }

    @Override
    default boolean dropsCaches() {
        return false;
    }

    @Override
    default int level() {
        return 2;
    }

    /**
     * One round of compaction.
     *
     * @param sizing a policy's job takes that of the table's config instead
     * @param after the job of the statement's round before this one, or 0
     * @param tiered true for a statement without FULL, and otherwise absent, as at level 2
     */
    record Optimize(
            Target target,
            Sizing sizing,
            boolean byPolicy,
            long after,
            @Nullable Boolean tiered) implements TablePlan {
        @Override
        public int level() {
            return tiered == null ? 2 : 3;
        }

        @Override
        public <T> T match(Cases<T> cases) {
            return cases.optimize(this);
        }

        @Override
        public Kind operation() {
            return Kind.OPTIMIZE;
        }

        @Override
        public boolean isAutomatic() {
            return byPolicy;
        }

        @Override
        public Optional<Plan> sequel(long job) {
            return byPolicy ? Optional.empty() : Optional.of(new Optimize(target, sizing, false, job, tiered));
        }
    }

    /** Brings several indexes up to date in one commit. */
    record Refresh(Target target, List<String> indexes) implements TablePlan {
        @Override
        public <T> T match(Cases<T> cases) {
            return cases.refresh(this);
        }

        @Override
        public Kind operation() {
            return Kind.REFRESH;
        }

        @Override
        public boolean isAutomatic() {
            return true;
        }
    }

    /** Removes the versions below {@code beforeVersion} that had stopped being the latest by {@code supersededByMs}. */
    record Vacuum(Target target, long supersededByMs, long beforeVersion, boolean byPolicy) implements TablePlan {
        @Override
        public <T> T match(Cases<T> cases) {
            return cases.vacuum(this);
        }

        @Override
        public Kind operation() {
            return Kind.VACUUM;
        }

        @Override
        public boolean isAutomatic() {
            return byPolicy;
        }
    }
}
