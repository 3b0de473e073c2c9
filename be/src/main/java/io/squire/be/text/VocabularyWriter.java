package io.squire.be.text;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;

/** Writes terms as the transducer that {@link Vocabulary} reads. It is a plain trie, which shares no endings. */
public final class VocabularyWriter {
    /** The address that stands for the end of a term with no further edge. */
    private static final int LEAF = 0;

    private static final int ENDS_TERM = 0x40;
    private static final int ONE_EDGE_TO_THE_NODE_BEFORE = 0xc0;

    private final BytesRefBuilder out = new BytesRefBuilder();

    /** The nodes along the last term that are not written yet, the root first. */
    private final List<Node> path = new ArrayList<>(List.of(new Node(0)));

    /** @param value the number of the first term below it, less that of its node */
    private record Edge(byte letter, int target, int value) {}

    private static final class Node {
        private final int firstTerm;
        private final List<Edge> edges = new ArrayList<>();
        private boolean endsTerm;

        Node(int firstTerm) {
            this.firstTerm = firstTerm;
        }
    }

    private VocabularyWriter() {}

    /** Each term gets its place as its number. They must differ, and be in the order of their bytes. */
    public static byte[] write(List<BytesRef> terms) {
        return new VocabularyWriter().all(terms);
    }

    private byte[] all(List<BytesRef> terms) {
        append(Vocabulary.FORMAT, Long.BYTES);
        append(0, Long.BYTES);
        BytesRef last = new BytesRef();
        for (int number = 0; number < terms.size(); number++) {
            BytesRef term = terms.get(number);
            closeBelow(number == 0 ? 0 : Arrays.mismatch(last.bytes, 0, last.length, term.bytes, 0, term.length), last);
            while (path.size() <= term.length) {
                path.add(new Node(number));
            }
            path.get(term.length).endsTerm = true;
            last = term;
        }
        closeBelow(0, last);
        int root = branch(path.get(0));
        append(terms.size(), Long.BYTES);
        append(root, Long.BYTES);
        append(Vocabulary.checksum(out.bytes(), out.length()), Integer.BYTES);
        return Arrays.copyOf(out.bytes(), out.length());
    }

    private void closeBelow(int depth, BytesRef term) {
        while (path.size() > depth + 1) {
            Node node = path.remove(path.size() - 1);
            Node parent = path.get(path.size() - 1);
            parent.edges.add(new Edge(term.bytes[path.size() - 1], node(node), node.firstTerm - parent.firstTerm));
        }
    }

    /** Returns its address, which is that of its last byte. */
    private int node(Node node) {
        if (node.edges.isEmpty()) {
            return LEAF;
        }
        if (node.endsTerm || node.edges.size() > 1 || node.edges.get(0).target() != out.length() - 1) {
            return branch(node);
        }
        int usual = Vocabulary.USUAL_BYTES.indexOf(node.edges.get(0).letter()) + 1;
        if (usual == 0) {
            out.append(node.edges.get(0).letter());
        }
        out.append((byte) (ONE_EDGE_TO_THE_NODE_BEFORE | usual));
        return out.length() - 1;
    }

    private int branch(Node node) {
        int bottom = out.length();
        List<Edge> backwards = Lists.reverse(node.edges);
        int count = backwards.size();
        int width = 1;
        int valueWidth = 0;
        for (Edge edge : backwards) {
            width = Math.max(width, width(distance(edge, bottom)));
            valueWidth = Math.max(valueWidth, width(edge.value()));
        }
        append(0, node.endsTerm ? valueWidth : 0);
        for (Edge edge : backwards) {
            append(edge.value(), valueWidth);
        }
        for (Edge edge : backwards) {
            append(distance(edge, bottom), width);
        }
        backwards.forEach(edge -> out.append(edge.letter()));
        if (count > Vocabulary.MOST_EDGES_WITHOUT_TABLE) {
            byte[] places = new byte[1 << Byte.SIZE];
            Arrays.fill(places, (byte) -1);
            IntStream.range(0, count)
                    .forEach(i -> places[Byte.toUnsignedInt(node.edges.get(i).letter())] = (byte) i);
            out.append(places, 0, places.length);
        }
        out.append((byte) (width << 4 | valueWidth));
        // UTF-8 never uses all 256 bytes, so the count fits one.
        int low = count <= Vocabulary.LOW_BITS ? count : 0;
        append(count, low == 0 ? 1 : 0);
        out.append((byte) ((node.endsTerm ? ENDS_TERM : 0) | low));
        return out.length() - 1;
    }

    private static int distance(Edge edge, int bottom) {
        return edge.target() == LEAF ? 0 : bottom - edge.target();
    }

    private static int width(int value) {
        return (Integer.SIZE - Integer.numberOfLeadingZeros(value) + Byte.SIZE - 1) / Byte.SIZE;
    }

    private void append(long value, int width) {
        for (int i = 0; i < width; i++) {
            out.append((byte) (value >>> (Byte.SIZE * i)));
        }
    }
}
