package io.squire.common.config;

import com.google.common.net.InetAddresses;
import com.google.common.primitives.Longs;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How a setting's text becomes a value.
 *
 * @param expected what to write, as it reads after "must be"
 */
public record ValueType<T>(String expected, Function<String, Optional<T>> parser) {
    private static final Pattern SIZE = Pattern.compile("(\\d{1,12})\\s*([kmg]?)i?b?", Pattern.CASE_INSENSITIVE);

    public Optional<T> parse(String text) {
        return parser.apply(text.strip());
    }

    public <R> ValueType<R> map(Function<T, R> convert) {
        return new ValueType<>(expected, text -> parser.apply(text).map(convert));
    }

    public static ValueType<Boolean> bool() {
        return oneOf("true", "false").map(Boolean::valueOf);
    }

    /** Ignores case, and gives the spelling listed here. */
    public static ValueType<String> oneOf(String... choices) {
        List<String> all = List.of(choices);
        return new ValueType<>(
                all.size() == 1 ? all.get(0) : "one of " + String.join(", ", all),
                text -> all.stream().filter(text::equalsIgnoreCase).findFirst());
    }

    public static ValueType<Integer> integer(int min, int max) {
        return wholeNumber(min, max).map(Long::intValue);
    }

    public static ValueType<Long> wholeNumber(long min, long max) {
        return new ValueType<>(
                "a whole number from " + min + " to " + max,
                text -> Optional.ofNullable(Longs.tryParse(text)).filter(n -> n >= min && n <= max));
    }

    public static ValueType<Integer> positive() {
        return integer(1, Integer.MAX_VALUE);
    }

    /** Zero asks the system for a free port. */
    public static ValueType<Integer> port() {
        return integer(0, 65_535);
    }

    public static ValueType<Duration> seconds() {
        return positive().map(Duration::ofSeconds);
    }

    public static ValueType<Duration> millis() {
        return positive().map(Duration::ofMillis);
    }

    /** Bytes, with an optional binary unit. */
    public static ValueType<Long> size(long minBytes) {
        return new ValueType<>("a size such as 512M or 4G, of at least " + minBytes + " bytes", text -> {
            Matcher size = SIZE.matcher(text);
            if (!size.matches()) {
                return Optional.empty();
            }
            String unit = size.group(2).toLowerCase(Locale.ROOT);
            int shift = unit.isEmpty() ? 0 : 10 * ("kmg".indexOf(unit) + 1);
            long count = Long.parseLong(size.group(1));
            return Optional.of(count << shift).filter(bytes -> bytes >> shift == count && bytes >= minBytes);
        });
    }

    public static ValueType<Path> path() {
        return new ValueType<>(
                "a path",
                text -> text.isEmpty() || text.indexOf('\0') >= 0 ? Optional.empty() : Optional.of(Path.of(text)));
    }

    public static ValueType<InetAddress> address() {
        return new ValueType<>(
                "an IP address such as 127.0.0.1",
                text -> Optional.of(text)
                        .map(host -> host.equalsIgnoreCase("localhost") ? "127.0.0.1" : host)
                        .filter(InetAddresses::isInetAddress)
                        .map(InetAddresses::forString));
    }

    /** The same type, where no text means no value. */
    public ValueType<Optional<T>> orEmpty() {
        return new ValueType<>(
                expected + ", or empty",
                text -> text.isEmpty()
                        ? Optional.of(Optional.<T>empty())
                        : parser.apply(text).flatMap(value -> Optional.of(Optional.of(value))));
    }
}
