package io.squire.common;

import io.squire.thrift.TStatus;
import io.squire.thrift.TStatusCode;
import java.util.List;

/** Makes and reads {@link TStatus} values. */
public final class Statuses {
    private Statuses() {}

    public static TStatus ok() {
        return new TStatus(TStatusCode.OK);
    }

    public static TStatus error(TStatusCode code, String message) {
        return new TStatus(code).setError_msgs(List.of(Messages.clean(message)));
    }

    public static boolean isOk(TStatus status) {
        return status.getStatus_code() == TStatusCode.OK;
    }

    public static String message(TStatus status) {
        return status.getError_msgsSize() == 0
                ? status.getStatus_code().name()
                : Messages.clean(String.join("; ", status.getError_msgs()));
    }
}
