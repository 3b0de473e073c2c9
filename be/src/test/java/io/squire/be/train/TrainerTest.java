package io.squire.be.train;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Floats;
import io.squire.common.index.IndexSpec;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrainerTest {
    private static final int DIMENSION = 12;
    private static final int PARTITIONS = 200;

    private final Trainer trainer = new Trainer(
            IndexSpec.fromWire(
                    "IVF_PQ",
                    "{\"metric\":\"l2\",\"num_partitions\":\"200\",\"num_sub_vectors\":\"4\",\"num_bits\":\"4\"}"),
            DIMENSION);

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void theSharesOfTheCentroidsServeNearlyAsWellAsTheWhole(int count) {
        Vectors joined = joined(count, share -> trainer.centroids(sample(8000), share, done -> {}));

        assertThat(joined.count()).isEqualTo(PARTITIONS);
        assertThat(error(joined))
                .isLessThan(1.02 * error(trainer.train(sample(8000), done -> {}).centroids()));
    }

    @Test
    void oneVectorForEachPartitionIsEnoughEvenIfAllAreEqual() {
        assertThat(joined(7, share -> trainer.centroids(Vectors.zeros(PARTITIONS, DIMENSION), share, done -> {}))
                        .count())
                .isEqualTo(PARTITIONS);
    }

    @Test
    void theSharesOfTheCodebookAreTheWhole() {
        Training whole = trainer.train(sample(1000), done -> {});

        assertThat(joined(3, share -> trainer.codebook(sample(1000), whole.centroids(), share, done -> {}))
                        .values())
                .isEqualTo(whole.codebook().orElseThrow().values());
    }

    private static Vectors joined(int count, Function<Share, Vectors> part) {
        return new Vectors(
                Floats.concat(IntStream.range(0, count)
                        .mapToObj(number -> part.apply(new Share(number, count)).values())
                        .toArray(float[][]::new)),
                DIMENSION);
    }

    private static Vectors sample(int count) {
        Random random = new Random(1);
        float[] values = new float[count * DIMENSION];
        for (int i = 0; i < values.length; i++) {
            values[i] = (float) random.nextGaussian() * (1 + i % 3);
        }
        return new Vectors(values, DIMENSION);
    }

    private static double error(Vectors centroids) {
        Assignment assignment = new Assignment(sample(16_000).range(8000, 16_000));
        assignment.assign(centroids);
        return IntStream.range(0, 8000).mapToDouble(assignment::squaredDistance).sum();
    }
}
