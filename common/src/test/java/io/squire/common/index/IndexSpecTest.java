package io.squire.common.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IndexSpecTest {
    @ParameterizedTest
    @CsvSource({
        "2048, 16, 8, 4",
        "341279, 100, 584, 25",
        "1000000, 768, 1000, 96",
        "100000000, 4096, 4096, 256",
        "300, 7, 1, 1"
    })
    void defaultsComeFromRowsAndDimension(long rows, int dimension, int partitions, int subVectors) {
        IndexSpec spec = IndexSpec.parse(IndexKind.IVF_PQ, List.of()).resolve(vectors(dimension), rows);

        assertThat(spec.get(IndexProperty.NUM_PARTITIONS)).isEqualTo(partitions);
        assertThat(spec.get(IndexProperty.NUM_SUB_VECTORS)).isEqualTo(subVectors);
    }

    @ParameterizedTest
    @CsvSource({
        "IVF_HNSW_SQ, , 128, float32, num_partitions, 4",
        "IVF_PQ, num_bits=4, 100, float32, num_sub_vectors, 50",
        "IVF_RQ, , 128, float32, num_bits, 1",
        "IVF_PQ, , 128, float16, trainer, lance",
        "IVF_PQ, , 128, float64, max_iterations, 10",
        "IVF_PQ, trainer=lance, 128, float64, max_iterations,"
    })
    void defaultsSuitTheTypeAndTheElement(
            IndexKind kind, String stated, int dimension, String element, String key, String expected) {
        assertThat(resolve(kind, stated, dimension, element).properties().get(key))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "IVF_SQ, metric=dot, 16, float32, misses most true neighbours",
        "IVF_HNSW_SQ, metric=dot, 16, float32, misses most true neighbours",
        "IVF_SQ, num_bits=4, 16, float32, 8 bits only",
        "IVF_PQ, num_bits=6, 16, float32, 4 or 8",
        "IVF_PQ, num_bits=4 metric=dot, 16, float32, use 8 bits",
        "IVF_PQ, num_bits=4 num_sub_vectors=25, 100, float32, be even",
        "IVF_PQ, num_bits=4, 15, float32, does not split",
        "IVF_PQ, , 769, float32, IVF_SQ",
        "IVF_RQ, , 100, float32, dimension that 8 divides",
        "IVF_RQ, num_bits=2, 16, float32, 1 bit only",
        "IVF_HNSW_SQ, m=32 ef_construction=16, 16, float32, at least m",
        "IVF_FLAT, trainer=squire, 16, float16, leave out"
    })
    void whatLanceCannotDoWellIsRefused(IndexKind kind, String stated, int dimension, String element, String reason) {
        assertThatThrownBy(() -> resolve(kind, stated, dimension, element))
                .isInstanceOf(InvalidIndexException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void aDefinitionSurvivesTheWire() {
        IndexSpec spec = IndexSpec.parse(
                        IndexKind.IVF_PQ, List.of(Map.entry("METRIC", "Cosine"), Map.entry("Index_Type", "ivf_pq")))
                .resolve(vectors(16), 2048);

        assertThat(spec.get(IndexProperty.METRIC)).isEqualTo("cosine");
        assertThat(IndexSpec.fromWire("ivf_pq", spec.propertiesJson())).isEqualTo(spec);
    }

    @Test
    void aKeyRepeatedInAnotherCaseIsRefused() {
        assertThatThrownBy(() -> IndexSpec.parse(
                        IndexKind.IVF_PQ, List.of(Map.entry("metric", "l2"), Map.entry("METRIC", "l2"))))
                .hasMessageContaining("given twice");
    }

    @Test
    void theSchemaContractIsDorisJson() {
        SchemaContract contract = SchemaContract.of(vectors(16).leaf());

        assertThat(contract.toJson())
                .isEqualTo(
                        "{\"scv\":1,\"flds\":[{\"fid\":0,\"nn\":\"v\",\"nt\":\"fixed_size_list\",\"nul\":false,\"fsd\":16,\"vet\":\"float32\",\"ven\":true}]}");
        assertThat(SchemaContract.parse(contract.toJson())).isEqualTo(contract);
    }

    private static IndexSpec resolve(IndexKind kind, String stated, int dimension, String element) {
        FieldPath column = vectors(dimension);
        column.leaf().getChildren().get(0).setNative_type(element);
        return IndexSpec.parse(
                        kind,
                        Splitter.on(' ')
                                .omitEmptyStrings()
                                .withKeyValueSeparator('=')
                                .split(Objects.toString(stated, ""))
                                .entrySet())
                .resolve(column, 1_000_000);
    }

    private static FieldPath vectors(int dimension) {
        TField element = new TField(-1, "item", true, TTypeKind.FLOAT, "float", "float32");
        return new FieldPath(List.of(new TField(0, "V", false, TTypeKind.ARRAY, "array<float>", "fixed_size_list")
                .setDimension(dimension)
                .setChildren(List.of(element))));
    }
}
