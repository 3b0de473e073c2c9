package io.squire.fe.admission;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.VectorSizing;
import io.squire.thrift.TField;
import io.squire.thrift.TIndexEntry;
import java.util.List;
import java.util.Optional;

/** Tells whether an existing index satisfies IF NOT EXISTS. The number of partitions is never compared. */
public final class SameDefinition {
    private static final ObjectMapper JSON = new ObjectMapper();

    private SameDefinition() {}

    /** By its type, or by a property that the dataset shows. */
    public static boolean differs(TIndexEntry index, IndexSpec spec) {
        return !IndexKind.named(index.getIndex_type()).equals(Optional.of(spec.kind()))
                || ofProperties(index, spec).isPresent();
    }

    /** The first difference, as a clause; empty if there is none. */
    static Optional<String> difference(TIndexEntry index, List<TField> schema, FieldPath column, IndexSpec wanted) {
        if (!index.isSetIndex_type()) {
            return Optional.of("its definition cannot be read");
        }
        if (!IndexKind.named(index.getIndex_type()).equals(Optional.of(wanted.kind()))) {
            return Optional.of("its type is " + index.getIndex_type());
        }
        if (index.getField_idsSize() != 1
                || !FieldPath.byId(schema, index.getField_ids().get(0)).equals(Optional.of(column))) {
            return Optional.of("it is on another column");
        }
        return ofProperties(index, wanted);
    }

    private static Optional<String> ofProperties(TIndexEntry index, IndexSpec wanted) {
        if (!wanted.kind().isVector()) {
            return Optional.empty();
        }
        JsonNode stored;
        try {
            stored = JSON.readTree(index.getProperties_json());
        } catch (JsonProcessingException e) {
            return Optional.of("its properties cannot be read");
        }
        return differs(stored.path("metric_type"), "metric", wanted.find(IndexProperty.METRIC))
                .or(() -> differs(
                        stored.at("/compression/num_sub_vectors"),
                        "num_sub_vectors",
                        wanted.find(IndexProperty.NUM_SUB_VECTORS)))
                .or(() -> differs(
                        stored.at("/compression/num_bits"),
                        "num_bits",
                        wanted.find(IndexProperty.NUM_BITS)
                                .or(() -> Optional.of(VectorSizing.defaultBits(wanted.kind())))))
                .or(() -> differs(stored.at("/hnsw/max_connections"), "m", wanted.find(IndexProperty.HNSW_M)))
                .or(() -> differs(
                        stored.at("/hnsw/construction_ef"),
                        "ef_construction",
                        wanted.find(IndexProperty.EF_CONSTRUCTION)));
    }

    /** A value that Lance does not expose, or that the user did not state, is no difference. */
    private static Optional<String> differs(JsonNode stored, String property, Optional<?> wanted) {
        return wanted.filter(
                        value -> !stored.isMissingNode() && !stored.asText().equalsIgnoreCase(value.toString()))
                .map(value -> "its " + property + " is " + stored);
    }
}
