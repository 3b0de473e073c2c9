package io.squire.regression.fault;

/**
 * One thing done to one process while a statement is held at one step.
 *
 * @param lingers whether the step stays held, and the victim frozen, until the cluster has had time to react
 * @param seed decides the rest: index type, pauses and what the outside writer does
 */
record Fault(Mutation mutation, String step, Victim victim, Blow blow, boolean lingers, long seed) {
    enum Mutation {
        CREATE,
        REPLACE,
        DROP,
        BUILD,
        REFRESH,
        OPTIMIZE,
        VACUUM
    }

    enum Victim {
        WORKER,
        BE,
        FE
    }

    enum Blow {
        KILL,
        FREEZE
    }

    /** Such a step is reached only after an earlier fault has made the outcome unknown. */
    boolean isWhileSettling() {
        return step.contains(".settle.");
    }

    Fault reseeded(int attempt) {
        return new Fault(mutation, step, victim, blow, lingers, seed + attempt);
    }

    @Override
    public String toString() {
        return "%s: %s %s at %s%s".formatted(mutation, blow, victim, step, lingers ? ", lingering" : "");
    }
}
