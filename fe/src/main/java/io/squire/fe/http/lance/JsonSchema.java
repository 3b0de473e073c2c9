package io.squire.fe.http.lance;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import io.squire.common.arrow.ArrowTypes;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/**
 * A table's schema in Lance's JSON, without the columns that Squire cannot read.
 *
 * @param knowsMaps LanceDB's client does not, and would refuse the whole schema. It gets a list of the entries
 */
record JsonSchema(TDescribeResult table, boolean knowsMaps) {
    ObjectNode json() {
        ObjectNode schema = ApiRequest.object();
        addFields(schema, table.getFields());
        addMetadata(schema, table.getSchema_metadata());
        return schema;
    }

    private void addFields(ObjectNode parent, List<TField> fields) {
        ArrayNode all = parent.putArray("fields");
        fields.stream()
                .filter(field -> field.getKind() != TTypeKind.UNSUPPORTED)
                .forEach(field -> all.add(json(field)));
    }

    private ObjectNode json(TField field) {
        ObjectNode json = ApiRequest.object().put("name", field.getName()).put("nullable", field.isNullable());
        String logical = field.getKind() == TTypeKind.MAP && !knowsMaps ? "list" : ArrowTypes.logical(field);
        ObjectNode type = json.putObject("type").put("type", logical.replaceFirst("^(fixed_size_binary):.*", "$1"));
        if (field.isSetChildren()) {
            addFields(type, ArrowTypes.children(field));
        }
        if (ArrowTypes.type(field) instanceof ArrowType.FixedSizeBinary bytes) {
            type.put("length", bytes.getByteWidth());
        } else if (field.isSetDimension()) {
            type.put("length", field.getDimension());
        }
        // Extension types are sent as plain ones.
        Optional.ofNullable(table.getField_metadata())
                .map(all -> all.get(field.getId()))
                .ifPresent(own -> addMetadata(json, Maps.filterKeys(own, key -> !key.startsWith("ARROW:extension:"))));
        return json;
    }

    private static void addMetadata(ObjectNode owner, @Nullable Map<String, String> metadata) {
        if (metadata != null && !metadata.isEmpty()) {
            metadata.forEach(owner.putObject("metadata")::put);
        }
    }
}
