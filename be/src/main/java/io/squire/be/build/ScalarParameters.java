package io.squire.be.build;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexProperty;
import io.squire.common.index.IndexSpec;
import java.util.Locale;
import org.lance.index.IndexParams;
import org.lance.index.scalar.ScalarIndexParams;

/** A scalar index's properties as Lance takes them. Our keys are Lance's own. */
final class ScalarParameters {
    private static final ObjectMapper JSON = new ObjectMapper();

    private ScalarParameters() {}

    /** For a build that Lance commits. */
    static IndexParams whole(IndexSpec spec) {
        return of(spec, options(spec));
    }

    /** For a build that Lance takes for one part of several. */
    static IndexParams part(IndexSpec spec) {
        return spec.kind() == IndexKind.BITMAP ? of(spec, options(spec).put("shard_id", 0)) : whole(spec);
    }

    static ObjectNode options(IndexSpec spec) {
        ObjectNode options = JSON.createObjectNode();
        for (IndexProperty<?> property : spec.kind().properties()) {
            spec.find(property).ifPresent(value -> options.set(property.key(), JSON.valueToTree(value)));
        }
        return options;
    }

    private static IndexParams of(IndexSpec spec, ObjectNode options) {
        String name = spec.kind().name().replace("_", "").toLowerCase(Locale.ROOT);
        return IndexParams.builder()
                .setScalarIndexParams(ScalarIndexParams.create(name, options.toString()))
                .build();
    }
}
