package io.squire.be.text;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.zip.CRC32C;
import org.apache.lucene.util.automaton.ByteRunAutomaton;

/**
 * The terms of one part of a text index, which Lance stores as a transducer of Rust's fst crate. Nodes are read backwards
 * from their addresses. Immutable; bytes of another form give an {@link IndexOutOfBoundsException}.
 */
public final class Vocabulary {
    /** A node with one edge names these bytes by their place here, plus one. */
    static final String USUAL_BYTES = "te/oasripcnw.hlm-du012g=:bf3y5&_4v9678k%?xCDASFIBEjPTzRNM+LOqHG";

    static final int FORMAT = 3;
    private static final int TRAILER_BYTES = Long.BYTES + Integer.BYTES;
    private static final int CHECKSUM_MASK = 0xa282ead8;
    static final int LOW_BITS = 0x3f;
    static final int MOST_EDGES_WITHOUT_TABLE = 32;

    private final byte[] bytes;
    private final int root;

    private record Edge(int letter, int target, int value) {}

    /** @param lastValue is added for a term that ends at the node */
    private record Branch(List<Edge> edges, int lastValue) {}

    private record Step(int node, int state, int depth, int letter) {}

    private Vocabulary(byte[] bytes) {
        this.bytes = bytes;
        this.root = number(bytes.length - TRAILER_BYTES, Integer.BYTES);
    }

    /** Empty for another format, and for damaged bytes, which would give other terms. */
    public static Optional<Vocabulary> of(byte[] bytes) {
        return bytes.length > TRAILER_BYTES && bytes[0] == FORMAT && hasItsChecksum(bytes)
                ? Optional.of(new Vocabulary(bytes))
                : Optional.empty();
    }

    private static boolean hasItsChecksum(byte[] bytes) {
        int end = bytes.length - Integer.BYTES;
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(end) == checksum(bytes, end);
    }

    static int checksum(byte[] bytes, int length) {
        CRC32C sum = new CRC32C();
        sum.update(bytes, 0, length);
        return Integer.rotateRight((int) sum.getValue(), 15) + CHECKSUM_MASK;
    }

    public long size() {
        return bytes.length;
    }

    /** Adds the terms that an automaton accepts and that pass a test, until the set holds more than so many. */
    public void collect(ByteRunAutomaton wanted, Predicate<String> test, int most, Set<String> into) {
        Deque<Step> open = new ArrayDeque<>(List.of(new Step(root, 0, 0, 0)));
        byte[] term = new byte[0];
        while (!open.isEmpty() && into.size() <= most) {
            Step step = open.pop();
            term = Bytes.ensureCapacity(term, step.depth() + 1, Long.SIZE);
            term[step.depth()] = (byte) step.letter();
            if (endsTerm(step.node()) && wanted.isAccept(step.state())) {
                String found = new String(term, 1, step.depth(), StandardCharsets.UTF_8);
                if (test.test(found)) {
                    into.add(found);
                }
            }
            for (Edge edge : edges(step.node(), letter -> wanted.step(step.state(), letter) >= 0)) {
                // Every edge leads backwards, which also ends the walk through a damaged file.
                Objects.checkIndex(edge.target(), step.node());
                open.push(new Step(
                        edge.target(), wanted.step(step.state(), edge.letter()), step.depth() + 1, edge.letter()));
            }
        }
    }

    /** The term's number, which is the sum of the values along its path. */
    public OptionalInt number(String term) {
        int node = root;
        int sum = 0;
        for (byte letter : term.getBytes(StandardCharsets.UTF_8)) {
            Edge taken = Iterables.getFirst(edges(node, own -> own == Byte.toUnsignedInt(letter)), null);
            if (taken == null) {
                return OptionalInt.empty();
            }
            node = taken.target();
            sum += taken.value();
        }
        return endsTerm(node)
                ? OptionalInt.of(
                        sum + (node == 0 ? 0 : branch(node, letter -> false).lastValue()))
                : OptionalInt.empty();
    }

    private boolean endsTerm(int node) {
        return node == 0 || at(node) >> 6 == 1;
    }

    /** Those whose letters are wanted. */
    private List<Edge> edges(int node, IntPredicate wanted) {
        if (node == 0) {
            return List.of();
        }
        int kind = at(node) >> 6;
        if (kind < 2) {
            return branch(node, wanted).edges();
        }
        int low = at(node) & LOW_BITS;
        // What the six low bits cannot hold has a byte of its own.
        int next = node - (low == 0 ? 2 : 1);
        int letter = low == 0 ? at(node - 1) : USUAL_BYTES.charAt(low - 1);
        if (!wanted.test(letter)) {
            return List.of();
        }
        if (kind == 3) {
            return List.of(new Edge(letter, next, 0));
        }
        int width = at(next) >> 4;
        int bottom = next - width - (at(next) & 0xf);
        return List.of(new Edge(letter, target(next - width, width, bottom), number(bottom, at(next) & 0xf)));
    }

    /** Below the byte with the widths lie a table for many edges, the letters, the targets and the values. */
    private Branch branch(int node, IntPredicate wanted) {
        int low = at(node) & LOW_BITS;
        int count = low > 0 ? low : at(node - 1) == 1 ? 256 : at(node - 1);
        int widths = node - (low == 0 ? 2 : 1);
        int width = at(widths) >> 4;
        int valueWidth = at(widths) & 0xf;
        int letters = widths - (count > MOST_EDGES_WITHOUT_TABLE ? 256 : 0);
        int targets = letters - count;
        int values = targets - count * width;
        int bottom = values - (count + (endsTerm(node) ? 1 : 0)) * valueWidth;
        List<Edge> edges = new ArrayList<>();
        for (int i = 1; i <= count; i++) {
            if (wanted.test(at(letters - i))) {
                edges.add(new Edge(
                        at(letters - i),
                        target(targets - i * width, width, bottom),
                        number(values - i * valueWidth, valueWidth)));
            }
        }
        return new Branch(edges, endsTerm(node) ? number(bottom, valueWidth) : 0);
    }

    private int target(int place, int width, int bottom) {
        int distance = number(place, width);
        return distance == 0 ? 0 : bottom - distance;
    }

    private int number(int place, int width) {
        int value = 0;
        for (int i = width - 1; i >= 0; i--) {
            value = (value << Byte.SIZE) | at(place + i);
        }
        return value;
    }

    private int at(int place) {
        return Byte.toUnsignedInt(bytes[place]);
    }
}
