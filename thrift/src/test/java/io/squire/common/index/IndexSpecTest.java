package io.squire.common.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.Map;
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

    private static FieldPath vectors(int dimension) {
        TField element = new TField(-1, "item", true, TTypeKind.FLOAT, "float", "float32");
        return new FieldPath(List.of(new TField(0, "V", false, TTypeKind.ARRAY, "array<float>", "fixed_size_list")
                .setDimension(dimension)
                .setChildren(List.of(element))));
    }
}
