package io.squire.common.index;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.squire.thrift.TField;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a mutation assumes about its column. The frontend states it, and the worker requires it to hold. */
public record SchemaContract(int scv, List<Column> flds) {
    public static final int VERSION = 1;

    private static final ObjectMapper JSON = new ObjectMapper();

    /** The member names are Doris's: field id, lower-cased name, type, nullable; then a vector's dimension, element type and element nullability. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Column(
            int fid,
            String nn,
            String nt,
            boolean nul,
            @Nullable Integer fsd,
            @Nullable String vet,
            @Nullable Boolean ven) {}

    public static SchemaContract of(TField field) {
        String name = field.getName().toLowerCase(Locale.ROOT);
        TField element = field.isSetDimension() ? field.getChildren().get(0) : null;
        Column column = element == null
                ? new Column(field.getId(), name, field.getNative_type(), field.isNullable(), null, null, null)
                : new Column(
                        field.getId(),
                        name,
                        field.getNative_type(),
                        field.isNullable(),
                        field.getDimension(),
                        element.getNative_type(),
                        element.isNullable());
        return new SchemaContract(VERSION, List.of(column));
    }

    /** Throws {@link InvalidIndexException} unless the text is a contract of this version on one column. */
    public static SchemaContract parse(String json) {
        SchemaContract contract;
        try {
            contract = JSON.readValue(json, SchemaContract.class);
        } catch (JsonProcessingException e) {
            throw new InvalidIndexException("The schema contract is malformed: " + e.getOriginalMessage());
        }
        if (contract == null
                || contract.scv != VERSION
                || contract.flds == null
                || contract.flds.size() != 1
                || contract.flds.get(0) == null) {
            throw new InvalidIndexException(
                    "Only schema contracts of version " + VERSION + " on one column are supported");
        }
        return contract;
    }

    public int fieldId() {
        return flds.get(0).fid();
    }

    public String toJson() {
        return JSON.valueToTree(this).toString();
    }
}
