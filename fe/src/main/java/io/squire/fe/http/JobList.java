package io.squire.fe.http;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import com.google.common.primitives.Longs;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The statement behind the console's lists of jobs. */
final class JobList {
    /** One more is sent, which tells that there is another page. */
    private static final int PER_PAGE = 50;

    private static final String FAILED =
            "State IN ('NOT_COMMITTED', 'UNKNOWN') AND ResultCode NOT IN ('CANCELLED', 'IF_CONDITION_NOOP')";

    /** By the words that the page shows for a job's state. */
    private static final ImmutableMap<String, String> STATES = ImmutableMap.of(
            "waiting", "State = 'PENDING'",
            "running", "State = 'RUNNING'",
            "done", "State = 'COMMITTED'",
            "unknown", "State = 'UNKNOWN' AND ForceReleased != 'YES'",
            "released", "State = 'UNKNOWN' AND ForceReleased = 'YES'",
            "nothing to do", "ResultCode = 'IF_CONDITION_NOOP'",
            "cancelled", "ResultCode = 'CANCELLED'",
            "failed", "State = 'NOT_COMMITTED' AND " + FAILED);

    private JobList() {}

    /** A job that is asked for by its number is listed even if it is of a kind that the page hides. */
    static String statement(Form form) {
        String wanted = matches(form) + " AND " + shown(form.typed("show"));
        return "SHOW LANCE INDEX JOBS WHERE %s AND (%s OR %s) ORDER BY State != 'RUNNING', Phase = '', JobId DESC LIMIT %d OFFSET %d"
                .formatted(
                        form.has("table") ? form.isTable("CatalogName", "DbName", "TableName") : "TRUE",
                        Optional.ofNullable(Longs.tryParse(form.filter()))
                                .map(id -> "JobId = " + id)
                                .orElse("FALSE"),
                        wanted,
                        PER_PAGE + 1,
                        PER_PAGE * (form.has("page") ? Math.min(Integer.MAX_VALUE, form.number("page")) : 0));
    }

    private static String matches(Form form) {
        Stream<String> names = form.filterIn(
                "concat(CatalogName, '.', DbName, '.', TableName)", "concat(Operation, ' ', IndexName)", "Creator");
        // A number would be found in nearly every time and message.
        Stream<String> texts = Longs.tryParse(form.filter()) != null
                ? Stream.empty()
                : Stream.concat(
                        form.filterIn("Message", "Phase", "CreateTime"),
                        form.filterIn("concat(Operation, ' index ', IndexName)")
                                .map(task -> "IndexName != '' AND " + task));
        Stream<String> states = STATES.entrySet().stream()
                .filter(state -> state.getKey().startsWith(form.filter()))
                .map(Map.Entry::getValue);
        return form.filter().isEmpty() ? "TRUE" : Form.anyOf(Streams.concat(names, texts, states));
    }

    /** A policy's jobs have a creator in parentheses. */
    private static String shown(String show) {
        return switch (show) {
            case "all" -> "TRUE";
            case "active" -> "Phase != ''";
            case "failed" -> FAILED;
            default -> "(Creator NOT LIKE '(%)' OR Phase != '' OR " + FAILED + ")";
        };
    }
}
