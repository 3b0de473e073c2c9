package io.squire.be.dataset;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import io.squire.be.manifest.IndexEntry;
import io.squire.common.Messages;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import java.util.Objects;
import java.util.Optional;
import org.lance.index.IndexCriteria;
import org.lance.index.IndexDescription;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What Lance can tell about one index.
 *
 * @param type Lance's spelling; empty for an index whose details it cannot read
 */
public record IndexDetails(Optional<String> type, JsonNode json) {
    private static final Logger LOG = LoggerFactory.getLogger(IndexDetails.class);
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String METRIC = "metric_type";
    private static final String COMPRESSION = "compression";
    /** The members that SHOW INDEX prints, in its order. */
    private static final ImmutableList<String> SHOWN = ImmutableList.of(
            "/compression/num_bits",
            "/compression/num_sub_vectors",
            "/compression/rotation_type",
            "/compression/type",
            "/hnsw/construction_ef",
            "/hnsw/max_connections",
            "/hnsw/max_level",
            "/metric_type",
            "/target_partition_size");

    /** Asks for one name, because one unreadable index makes Lance refuse to describe them all. */
    public static IndexDetails of(Snapshot snapshot, String name) {
        try {
            for (IndexDescription found : snapshot.dataset()
                    .describeIndices(new IndexCriteria.Builder().hasName(name).build())) {
                return new IndexDetails(
                        Optional.of(found.getIndexType()),
                        JSON.readTree(Objects.requireNonNullElse(found.getDetailsJson(), "{}")));
            }
        } catch (Exception e) {
            LOG.debug("Index {} has no readable details: {}", Messages.clean(name), Messages.of(e));
        }
        // Lance hides an index of a later format, whose entry still names its type.
        return new IndexDetails(
                snapshot.manifest().segmentsOf(name).stream()
                        .map(IndexEntry::type)
                        .filter(type -> IndexKind.named(type).isPresent())
                        .findFirst(),
                MissingNode.getInstance());
    }

    /** Whether this counts as the stated definition. Values that either side leaves out are not compared. */
    public boolean satisfies(IndexSpec stated) {
        return type.flatMap(IndexKind::named).equals(Optional.of(stated.kind()))
                && agrees(stated, IndexProperty.METRIC, json.path(METRIC))
                && agrees(
                        stated,
                        IndexProperty.NUM_SUB_VECTORS,
                        json.path(COMPRESSION).path("num_sub_vectors"))
                && agrees(stated, IndexProperty.NUM_BITS, json.path(COMPRESSION).path("num_bits"))
                && agrees(stated, IndexProperty.HNSW_M, json.at("/hnsw/max_connections"))
                && agrees(stated, IndexProperty.EF_CONSTRUCTION, json.at("/hnsw/construction_ef"));
    }

    String propertiesJson() {
        ObjectNode shown = JSON.createObjectNode();
        for (String pointer : SHOWN) {
            JsonNode value = json.at(pointer);
            if (value.isValueNode() && !value.isNull()) {
                int slash = pointer.lastIndexOf('/');
                ObjectNode parent = slash == 0 ? shown : shown.withObject(pointer.substring(0, slash));
                parent.set(pointer.substring(slash + 1), value);
            }
        }
        return shown.toString();
    }

    private static boolean agrees(IndexSpec stated, IndexProperty<?> property, JsonNode stored) {
        return stored.isMissingNode()
                || stated.find(property)
                        .map(value -> value.toString().equalsIgnoreCase(stored.asText()))
                        .orElse(true);
    }
}
