package io.squire.be.lance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import io.squire.be.manifest.IndexEntry;
import io.squire.common.Messages;
import io.squire.common.index.IndexKind;
import io.squire.thrift.TIndexEntry;
import java.util.List;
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

    /** Without its columns and segments. */
    public TIndexEntry entry(String name) {
        return new TIndexEntry(name, List.of(), List.of(), propertiesJson()).setIndex_type(type.orElse(null));
    }

    public String propertiesJson() {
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
}
