package io.squire.common;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.reflect.ClassPath;
import io.squire.thrift.TLanceIndexMutationRequest;
import io.squire.thrift.TLanceIndexMutationResult;
import io.squire.thrift.TStatus;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.thrift.TBase;
import org.apache.thrift.TEnum;
import org.apache.thrift.TFieldIdEnum;
import org.apache.thrift.TFieldRequirementType;
import org.apache.thrift.meta_data.FieldMetaData;
import org.apache.thrift.protocol.TType;
import org.junit.jupiter.api.Test;

/** Nodes of different releases talk to each other, so an id on the wire never changes its meaning. */
class WireContractTest {
    /** Marks the id of a field that the last release no longer needs. */
    private static final String RETIRED = " retired";

    @Test
    void theMutationRequestHasDorisFieldIds() {
        assertThat(fields(TLanceIndexMutationRequest.class))
                .startsWith(
                        "1 invocation_id string!",
                        "2 be_process_epoch i64!",
                        "3 deadline_ms i64!",
                        "4 mutation_type enum!",
                        "5 index_name string!",
                        "6 column_name string!",
                        "7 index_type string!",
                        "8 properties_json string",
                        "9 if_not_exists bool",
                        "10 if_exists bool",
                        "11 dataset_uri string!",
                        "12 admitted_dataset_version i64!",
                        "13 schema_contract_json string",
                        "14 storage_options map",
                        "15 index_display_name string");
    }

    @Test
    void theMutationResultHasDorisFieldIds() {
        assertThat(fields(TLanceIndexMutationResult.class))
                .startsWith("1 status struct!", "2 lance_error_code i32", "3 message string");
        assertThat(fields(TStatus.class)).startsWith("1 status_code enum!", "2 error_msgs list");
        assertThat(Stream.of(LanceErrorCode.OK, LanceErrorCode.COMMIT_CONFLICT).map(LanceErrorCode::number))
                .containsExactly(0, 8);
    }

    @Test
    void everyReleasedFieldAndValueIsUnchanged() throws Exception {
        List<String> released;
        try (InputStream in = WireContractTest.class.getResourceAsStream("/wire-contract.txt")) {
            released = new String(in.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .toList();
        }
        List<String> present = describeAll();
        assertThat(present)
                .as("a line of wire-contract.txt may be added or retired, but never changed")
                .containsExactlyInAnyOrderElementsOf(released.stream()
                        .filter(line -> !line.endsWith(RETIRED))
                        .toList());
        assertThat(released.stream()
                        .map(line -> Splitter.on(' ').splitToList(line).subList(0, 2)))
                .as("a retired id is never used again")
                .doesNotHaveDuplicates();
    }

    private static List<String> describeAll() throws IOException {
        List<String> lines = new ArrayList<>();
        for (ClassPath.ClassInfo info :
                ClassPath.from(TStatus.class.getClassLoader()).getAllClasses()) {
            if (!info.getPackageName().equals(TStatus.class.getPackageName())) {
                continue;
            }
            Class<?> type = info.load();
            if (TBase.class.isAssignableFrom(type)) {
                fields(type).forEach(field -> lines.add(type.getSimpleName() + " " + field));
            } else if (TEnum.class.isAssignableFrom(type)) {
                Stream.of(type.getEnumConstants())
                        .forEach(value ->
                                lines.add(type.getSimpleName() + " " + ((TEnum) value).getValue() + " " + value));
            }
        }
        return lines;
    }

    /** Id, name and type of each field; {@code !} marks a required one. */
    @SuppressWarnings({"unchecked", "rawtypes"})
    private static List<String> fields(Class<?> struct) {
        Map<Byte, String> types = Map.of(
                TType.BOOL,
                "bool",
                TType.I32,
                "i32",
                TType.I64,
                "i64",
                TType.DOUBLE,
                "double",
                TType.STRING,
                "string",
                TType.STRUCT,
                "struct",
                TType.MAP,
                "map",
                TType.LIST,
                "list",
                TType.ENUM,
                "enum");
        Map<TFieldIdEnum, FieldMetaData> all = FieldMetaData.getStructMetaDataMap((Class) struct);
        return all.entrySet().stream()
                .sorted(Comparator.comparing(field -> field.getKey().getThriftFieldId()))
                .map(field -> field.getKey().getThriftFieldId() + " " + field.getValue().fieldName + " "
                        + types.get(field.getValue().valueMetaData.type)
                        + (field.getValue().requirementType == TFieldRequirementType.REQUIRED ? "!" : ""))
                .toList();
    }
}
