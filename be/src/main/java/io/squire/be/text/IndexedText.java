package io.squire.be.text;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Cuts rows into the terms that LanceDB would index, and gathers them in a {@link TextPart}. Used by one thread. */
public final class IndexedText {
    private static final int MAX_REMEMBERED = 1 << 18;
    private static final int MAX_REMEMBERED_CHARS = 64;

    private final Analyzer analyzer;
    private final TextSettings settings;
    private final Map<String, Optional<TextPart.Term>> byWord = new HashMap<>();
    private TextPart part;

    public IndexedText(TextSettings settings) {
        this.settings = settings;
        this.analyzer = new Analyzer(settings);
        this.part = new TextPart(settings.withPositions());
    }

    /** Takes a row's one text, or those of its list. */
    public void add(long rowId, List<String> texts) {
        if (part.isRegular() && !texts.stream().allMatch(each -> Words.areCutAlike(each, settings))) {
            part.noteIrregular();
        }
        // As LanceDB joins them.
        String text = texts.size() == 1
                ? texts.get(0)
                : String.join(" ", texts.stream().dropWhile(String::isEmpty).toList());
        Words.ofLance(text, settings, (word, start, position, cut) -> {
            Optional<TextPart.Term> term = term(word);
            if (term.isPresent()) {
                part.add(term.get(), position);
            }
        });
        part.endRow(rowId);
    }

    public long heapBytes() {
        return part.heapBytes();
    }

    /** Gives what it has gathered, and begins anew. */
    public TextPart finish() {
        TextPart done = part;
        part = new TextPart(settings.withPositions());
        byWord.clear();
        return done;
    }

    private Optional<TextPart.Term> term(String word) {
        Optional<TextPart.Term> term = byWord.get(word);
        if (term == null) {
            if (part.isRegular() && analyzer.hasAlias(word)) {
                part.noteIrregular();
            }
            // Only the raw tokenizer indexes an empty text.
            term = analyzer.indexedTerm(word)
                    .filter(found -> !found.isEmpty() || word.isEmpty())
                    .map(part::term);
            if (byWord.size() >= MAX_REMEMBERED) {
                byWord.clear();
            }
            if (word.length() <= MAX_REMEMBERED_CHARS) {
                byWord.put(word, term);
            }
        }
        return term;
    }
}
