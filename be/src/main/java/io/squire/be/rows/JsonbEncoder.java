package io.squire.be.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import com.google.common.math.IntMath;
import com.google.common.primitives.Longs;
import com.google.common.primitives.UnsignedBytes;
import java.io.IOException;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Makes the binary form in which Lance stores JSON. {@link Jsonb} describes it. */
final class JsonbEncoder {
    static final int MAX_DEPTH = 100;

    private static final ObjectMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();
    private static final int SCALAR = 1 << 29;
    private static final int OBJECT = 1 << 30;
    private static final int ARRAY = 1 << 31;
    private static final int KIND_SHIFT = 28;

    @SuppressWarnings("ArrayRecordComponent") // Compared only by its bytes.
    private record Item(int kind, byte[] bytes) {}

    private JsonbEncoder() {}

    /** Of JSON text, or of a value as {@link ValueReader} gives it. */
    static byte[] encode(Object value) {
        try {
            JsonNode json =
                    value instanceof String text ? JSON.readValue(text, JsonNode.class) : JSON.valueToTree(value);
            return json.isContainerNode() ? item(json).bytes() : container(SCALAR, List.of(item(json)));
        } catch (IOException | IllegalArgumentException e) {
            throw new Misfit("it is not JSON of at most " + MAX_DEPTH + " levels");
        }
    }

    private static Item item(JsonNode json) {
        return switch (json.getNodeType()) {
            case NULL -> new Item(0, new byte[0]);
            case STRING -> string(json.asText());
            case NUMBER -> new Item(2, number(json));
            case BOOLEAN -> new Item(json.asBoolean() ? 4 : 3, new byte[0]);
            case ARRAY ->
                new Item(
                        5,
                        container(
                                ARRAY | json.size(),
                                json.valueStream().map(JsonbEncoder::item).toList()));
            case OBJECT -> {
                // Lance finds a key by bisection.
                SortedMap<Item, Item> members =
                        new TreeMap<>(Comparator.comparing(Item::bytes, UnsignedBytes.lexicographicalComparator()));
                json.forEachEntry((key, member) -> members.put(string(key), item(member)));
                yield new Item(
                        5,
                        container(
                                OBJECT | members.size(),
                                Stream.concat(members.keySet().stream(), members.values().stream())
                                        .toList()));
            }
            default -> throw new Misfit("JSON has no such type");
        };
    }

    private static Item string(String text) {
        if (!UTF_8.newEncoder().canEncode(text)) {
            throw new Misfit("a string in it has half a surrogate pair");
        }
        return new Item(1, text.getBytes(UTF_8));
    }

    private static byte[] container(int header, List<Item> items) {
        ByteArrayDataOutput out = ByteStreams.newDataOutput();
        out.writeInt(header);
        items.forEach(item -> out.writeInt(item.kind() << KIND_SHIFT | item.bytes().length));
        items.forEach(item -> out.write(item.bytes()));
        return out.toByteArray();
    }

    /** A tag, and then the fewest of one, two, four or eight bytes. */
    private static byte[] number(JsonNode json) {
        if (!json.isIntegralNumber()) {
            if (!Double.isFinite(json.asDouble())) {
                throw new Misfit("a number in it is out of range");
            }
            return ByteBuffer.allocate(1 + Double.BYTES)
                    .put((byte) 0x60)
                    .putDouble(json.asDouble())
                    .array();
        }
        BigInteger whole = json.bigIntegerValue();
        if (whole.signum() == 0) {
            return new byte[1];
        }
        int bits = whole.bitLength() + (whole.signum() < 0 ? 1 : 0);
        if (bits > Long.SIZE) {
            throw new Misfit("a whole number in it needs more than 64 bits");
        }
        int width = IntMath.ceilingPowerOfTwo(IntMath.divide(bits, Byte.SIZE, RoundingMode.CEILING));
        return ByteBuffer.allocate(1 + width)
                .put((byte) (whole.signum() < 0 ? 0x40 : 0x50))
                .put(Longs.toByteArray(whole.longValue()), Long.BYTES - width, width)
                .array();
    }
}
