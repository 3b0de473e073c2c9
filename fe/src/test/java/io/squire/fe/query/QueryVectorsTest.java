package io.squire.fe.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.common.index.FieldPath;
import io.squire.common.index.VectorColumn;
import io.squire.thrift.TField;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class QueryVectorsTest {
    private final FieldPath path = new FieldPath(List.of(new TField().setName("v")));

    @Test
    void bytesMustBeWholeAndInRange() {
        VectorColumn signed = new VectorColumn(path, "int<8>", 2, false);
        VectorColumn unsigned = new VectorColumn(path, "uint<8>", 2, false);

        assertThat(numbers(" [-128, 127] ", signed)).containsExactly(-128.0, 127.0);
        assertThat(numbers("[0,255]", unsigned)).containsExactly(0.0, 255.0);
        assertThatThrownBy(() -> parse("[0, 128]", signed)).hasMessageContaining("-128 to 127");
        assertThatThrownBy(() -> parse("[0, -1]", unsigned)).hasMessageContaining("0 to 255");
        assertThatThrownBy(() -> parse("[0, 0.5]", unsigned)).hasMessageContaining("whole");
    }

    @Test
    void aMultiVectorTakesAMatrix() {
        VectorColumn column = new VectorColumn(path, "float32", 2, true);

        assertThat(numbers("[[1, .5], [3, 4e0]]", column)).containsExactly(1.0, 0.5, 3.0, 4.0);
        for (String bad : List.of("[]", "[1, 2]", "[[1, 2]", "[[1, null]]", "[" + "[1,2],".repeat(128) + "[1,2]]")) {
            assertThatThrownBy(() -> parse(bad, column)).hasMessageContaining("1 to 128 arrays");
        }
        assertThatThrownBy(() -> parse("[[1, 2], [3]]", column)).hasMessageContaining("vector dim(2)");
    }

    @CanIgnoreReturnValue
    private static ByteBuffer parse(String text, VectorColumn column) {
        return new QueryVectors(column, column.multiple() ? VectorColumn.MAX_QUERY_VECTORS : 1)
                .parse(TextNode.valueOf(text));
    }

    private static List<Double> numbers(String text, VectorColumn column) {
        FloatBuffer floats = parse(text, column).asFloatBuffer();
        return IntStream.range(0, floats.limit())
                .mapToObj(i -> (double) floats.get(i))
                .toList();
    }
}
