package io.squire.fe.query;

import com.google.common.collect.ImmutableList;
import io.squire.common.config.ValueType;
import io.squire.fe.expr.TimeText;
import io.squire.fe.result.Value;
import io.squire.thrift.TVersionSelector;
import java.time.ZoneId;
import java.util.Optional;

/** Which version of a table a query reads. */
final class TimeTravel {
    static final ImmutableList<String> KEYS = ImmutableList.of("version", "timestamp", "tag", "branch");

    private TimeTravel() {}

    /** Empty for the latest version of the main branch. */
    static Optional<TVersionSelector> of(Arguments arguments, ZoneId zone) {
        long given = KEYS.stream().filter(arguments::has).count();
        if (arguments.has("tag") && given > 1) {
            throw arguments.refusal("a tag names one version by itself; leave out the version, time or branch");
        }
        if (arguments.has("version") && arguments.has("timestamp")) {
            throw arguments.refusal("give a version or a timestamp, not both");
        }
        TVersionSelector selector = new TVersionSelector();
        arguments.get("version", ValueType.wholeNumber(1, Long.MAX_VALUE)).ifPresent(selector::setVersion);
        arguments.text("tag").ifPresent(selector::setTag);
        arguments.text("branch").ifPresent(selector::setBranch);
        if (arguments.has("timestamp")) {
            selector.setTimestamp_ms(arguments
                    .parsed("timestamp", text -> TimeText.parse(Value.of(text)))
                    .instant(zone)
                    .toEpochMilli());
        }
        return given == 0 ? Optional.empty() : Optional.of(selector);
    }
}
