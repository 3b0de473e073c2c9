package io.squire.cli.shell;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import io.squire.common.Spelling;
import io.squire.common.index.IndexKind;
import io.squire.fe.sql.SqlText;
import java.util.List;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;

/**
 * What Tab offers: keywords, tables, and the columns of the tables that the text names.
 *
 * @param names gives the first column of a listing
 */
record Completion(Function<String, List<String>> names) implements Completer {
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_]+");
    private static final Pattern BEFORE_A_TABLE =
            Pattern.compile("(?is).*\\b(from|join|on|desc|describe|table|optimize|vacuum)[\\s\"'=]+\\S*");
    private static final int MOST_TABLES = 4;
    private static final ImmutableList<String> FUNCTIONS =
            ImmutableList.of("vector_search", "batch_vector_search", "full_text_search", "hybrid_search");

    @Override
    public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
        words(line.line(), line.cursor())
                .forEach(word -> candidates.add(new Candidate(word, word, null, null, null, null, false)));
    }

    Stream<String> words(String text, int cursor) {
        List<String> tables = names.apply("SHOW TABLES");
        Stream<String> columns = WORD.matcher(text)
                .results()
                .map(MatchResult::group)
                .filter(tables::contains)
                .distinct()
                .limit(MOST_TABLES)
                .flatMap(table -> names.apply("DESC " + Spelling.quoted(table)).stream());
        // ON comes before the table of an index, and before the columns of a join.
        Stream<String> others =
                BEFORE_A_TABLE.matcher(text.substring(0, cursor)).matches()
                        ? Stream.concat(tables.stream(), FUNCTIONS.stream())
                        : Streams.concat(
                                SqlText.keywords().stream(),
                                Stream.of(IndexKind.values()).map(IndexKind::name),
                                Stream.of("ANN"));
        return Stream.concat(columns, others).filter(WORD.asMatchPredicate()).distinct();
    }
}
