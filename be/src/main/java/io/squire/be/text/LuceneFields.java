package io.squire.be.text;

import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;
import org.apache.lucene.util.automaton.Automata;
import org.apache.lucene.util.automaton.Automaton;
import org.apache.lucene.util.automaton.Operations;

/** How texts are stored in a Lucene segment. Each row is a document, also one without a term. */
final class LuceneFields {
    /** The terms with their positions. Its norm is the row's exact number of tokens. */
    static final String TERMS = "terms";

    /** The alias of each word that has one, followed by its term, with its positions. */
    static final String ALIASES = "aliases";

    /** Each word as it was before stemming, followed by its term and any alias, for prefixes and typos. */
    static final String WORDS = "words";

    /** Lucene limits a term's length. No word of a query with variants is nearly so long. */
    private static final int MAX_BYTES = 1024;

    /** It occurs in no UTF-8. */
    private static final byte SEPARATOR = (byte) 0xff;

    /** Begins the hash of a longer term. It too occurs in no UTF-8. */
    private static final byte HASHED = (byte) 0xfe;

    private LuceneFields() {}

    static BytesRef term(String term) {
        BytesRef bytes = new BytesRef(term);
        if (bytes.length <= MAX_BYTES) {
            return bytes;
        }
        BytesRefBuilder hash = new BytesRefBuilder();
        hash.append(HASHED);
        hash.append(new BytesRef(Hashing.sha256().hashUnencodedChars(term).toString()));
        return hash.get();
    }

    static BytesRef alias(Documents.Word word) {
        return joined(term(word.alias()), term(word.term()));
    }

    static BytesRef word(Documents.Word word) {
        // No variant is a word that an index would lack.
        BytesRef head = new BytesRef(Analyzer.isIndexed(word.term()) ? word.plain() : "");
        head.length = Math.min(head.length, MAX_BYTES);
        BytesRef both = joined(head, term(word.term()));
        return word.hasAlias() ? joined(both, term(word.alias())) : both;
    }

    /** Of an entry of {@link #ALIASES} or {@link #WORDS}. They share its bytes. */
    static List<BytesRef> parts(BytesRef entry) {
        List<BytesRef> parts = new ArrayList<>();
        int end = entry.offset + entry.length;
        for (int start = entry.offset, at = start; at <= end; at++) {
            if (at == end || entry.bytes[at] == SEPARATOR) {
                parts.add(new BytesRef(entry.bytes, start, at - start));
                start = at + 1;
            }
        }
        return parts;
    }

    /** Accepts the entries whose first part the given automaton over bytes accepts. */
    static Automaton withAnyFurtherParts(Automaton first) {
        return Operations.concatenate(
                first,
                Operations.optional(Operations.concatenate(
                        Automata.makeChar(Byte.toUnsignedInt(SEPARATOR)), Automata.makeAnyBinary())));
    }

    static BytesRef joined(BytesRef head, BytesRef tail) {
        BytesRefBuilder both = new BytesRefBuilder();
        both.append(head);
        both.append(SEPARATOR);
        both.append(tail);
        return both.get();
    }
}
