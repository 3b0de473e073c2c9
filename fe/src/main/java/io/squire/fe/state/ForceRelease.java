package io.squire.fe.state;

/** Who freed the name of an UNKNOWN job, when and why. */
public record ForceRelease(String actor, long timeMs, String note) {
    public static final String WARNING =
            "The job's outcome is still unknown, and its commit could yet land. Check SHOW INDEX before you rely on this name.";
}
