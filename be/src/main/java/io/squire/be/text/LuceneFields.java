package io.squire.be.text;

import com.google.common.hash.Hashing;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;

/** How texts are stored in a Lucene segment. Each row is a document, also one without a term. */
final class LuceneFields {
    /** The terms with their positions. Its norm is the row's exact number of tokens. */
    static final String TERMS = "terms";

    /** Each word as it was before stemming, followed by its term, for searches by prefix. */
    static final String WORDS = "words";

    /** Lucene limits a term's length. No word of a query with variants is nearly so long. */
    private static final int MAX_BYTES = 1024;

    /** It occurs in no UTF-8. */
    private static final byte SEPARATOR = (byte) 0xff;

    private LuceneFields() {}

    static BytesRef term(String term) {
        BytesRef bytes = new BytesRef(term);
        return bytes.length <= MAX_BYTES
                ? bytes
                : joined(
                        new BytesRef(),
                        new BytesRef(Hashing.sha256().hashUnencodedChars(term).toString()));
    }

    static BytesRef word(String plain, String term) {
        BytesRef head = new BytesRef(plain);
        head.length = Math.min(head.length, MAX_BYTES);
        return joined(head, term(term));
    }

    private static BytesRef joined(BytesRef head, BytesRef tail) {
        BytesRefBuilder both = new BytesRefBuilder();
        both.append(head);
        both.append(SEPARATOR);
        both.append(tail);
        return both.get();
    }
}
