package io.squire.cli.demo;

import com.google.common.collect.ImmutableList;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The demo's table. A product's embedding has one axis for each kind of product, and one for each material. */
final class SampleProducts {
    static final int ROWS = 5000;
    /** Where the embedding of an oak chair would be. */
    static final String OAK_CHAIR = "[1,0,0,0, 1,0,0,0]";

    static final String CREATE = """
            CREATE TABLE products (
              id BIGINT, name STRING NOT NULL, category STRING NOT NULL, price DOUBLE NOT NULL,
              embedding VECTOR(8) NOT NULL, PRIMARY KEY (id));""";

    private static final ImmutableList<String> KINDS = ImmutableList.of("chair", "table", "lamp", "shelf");
    private static final ImmutableList<String> MATERIALS = ImmutableList.of("oak", "steel", "glass", "bamboo");
    private static final double NOISE = 0.15;

    private SampleProducts() {}

    /** With one line for each row. */
    static String insert() {
        SplittableRandom random = new SplittableRandom(1);
        return IntStream.rangeClosed(1, ROWS)
                .mapToObj(id -> row(id, random))
                .collect(Collectors.joining(",\n", "INSERT INTO products VALUES\n", ";"));
    }

    private static String row(int id, SplittableRandom random) {
        int kind = random.nextInt(KINDS.size());
        int material = random.nextInt(MATERIALS.size());
        return String.format(
                Locale.ROOT,
                "  (%d, '%s %s', '%3$s', %.2f, '%s')",
                id,
                MATERIALS.get(material),
                KINDS.get(kind),
                random.nextInt(1000, 50_000) / 100.0,
                IntStream.range(0, KINDS.size() + MATERIALS.size())
                        .mapToObj(axis -> String.format(
                                Locale.ROOT,
                                "%.3f",
                                random.nextGaussian(axis == kind || axis == KINDS.size() + material ? 1 : 0, NOISE)))
                        .toList());
    }
}
