package io.squire.fe.sql;

import com.google.common.collect.ImmutableMap;
import io.squire.fe.sql.grammar.SqlParser;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** pgvector's ways to state the properties of a vector index. */
final class Pgvector {
    private static final ImmutableMap<String, String> METRICS =
            ImmutableMap.of("l2_ops", "l2", "cosine_ops", "cosine", "ip_ops", "dot");

    private Pgvector() {}

    /** @param operators the operator class after the column */
    static List<Property> properties(SqlParser.@Nullable IdentifierContext operators, List<Property> stated) {
        return Stream.concat(
                        Stream.ofNullable(operators).map(Pgvector::metric),
                        stated.stream()
                                .map(property -> property.key().equalsIgnoreCase("lists")
                                        ? new Property("num_partitions", property.value())
                                        : property))
                .toList();
    }

    private static Property metric(SqlParser.IdentifierContext operators) {
        String metric =
                METRICS.get(operators.getText().toLowerCase(Locale.ROOT).replaceFirst("^(vector|halfvec)_", ""));
        if (metric == null) {
            throw SyntaxErrors.at(
                    operators.getStart(),
                    "expected ')', vector_l2_ops, vector_cosine_ops or vector_ip_ops after the column");
        }
        return new Property("metric", metric);
    }
}
