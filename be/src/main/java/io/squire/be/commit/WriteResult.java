package io.squire.be.commit;

/** The certain ends of an attempt to write a version. */
public sealed interface WriteResult {
    record Written() implements WriteResult {}

    /** Written, and the latest version when storage was asked afterwards. */
    record WrittenLatest() implements WriteResult {}

    /** Another writer was first. Nothing was written. */
    record Taken() implements WriteResult {}

    /** Nothing was written, and trying again would not help. */
    record Refused(String reason) implements WriteResult {}
}
