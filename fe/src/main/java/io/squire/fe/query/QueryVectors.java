package io.squire.fe.query;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import io.squire.common.index.VectorColumn;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import io.squire.fe.result.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.stream.DoubleStream;

/** Reads {@code query_vector}: a JSON array of numbers or, where several vectors are wanted, an array of those. */
final class QueryVectors {

    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .enable(
                    JsonReadFeature.ALLOW_LEADING_DECIMAL_POINT_FOR_NUMBERS,
                    JsonReadFeature.ALLOW_TRAILING_DECIMAL_POINT_FOR_NUMBERS,
                    JsonReadFeature.ALLOW_LEADING_PLUS_SIGN_FOR_NUMBERS)
            .build();

    private final VectorColumn column;
    private final int most;

    /** @param most how many vectors there may be; with more than one, they stand in an outer array */
    QueryVectors(VectorColumn column, int most) {
        this.column = column;
        this.most = most;
    }

    /** The numbers of all vectors, one after the other, as little-endian floats. */
    ByteBuffer parse(JsonNode given) {
        try (JsonParser json = tokens(given)) {
            ByteBuffer numbers =
                    ByteBuffer.allocate(Float.BYTES * column.dimension() * most).order(ByteOrder.LITTLE_ENDIAN);
            json.nextToken();
            if (most > 1) {
                readMatrix(json, numbers);
            } else {
                readVector(json, numbers);
            }
            if (json.nextToken() != null) {
                throw malformed();
            }
            return numbers.flip();
        } catch (IOException e) {
            throw new SqlException(ErrorCode.GENERIC, expected(), e);
        }
    }

    /** The largest magnitude among the numbers. Empty if there are none, or the text is malformed. */
    static OptionalDouble largest(JsonNode given) {
        DoubleStream.Builder magnitudes = DoubleStream.builder();
        try (JsonParser json = tokens(given)) {
            for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                if (token.isNumeric()) {
                    magnitudes.add(Math.abs(json.getDoubleValue()));
                }
            }
        } catch (IOException e) {
            return OptionalDouble.empty();
        }
        return magnitudes.build().max();
    }

    /** How many numbers the first vector has. Empty if there are none, or the text is malformed. */
    static OptionalInt dimension(JsonNode given) {
        int numbers = 0;
        try (JsonParser json = tokens(given)) {
            for (JsonToken token = json.nextToken();
                    token != null && token != JsonToken.END_ARRAY;
                    token = json.nextToken()) {
                numbers += token.isNumeric() ? 1 : 0;
            }
        } catch (IOException e) {
            return OptionalInt.empty();
        }
        return numbers == 0 ? OptionalInt.empty() : OptionalInt.of(numbers);
    }

    private static JsonParser tokens(JsonNode given) throws IOException {
        return given.isTextual() ? JSON.createParser(given.textValue()) : given.traverse();
    }

    private void readMatrix(JsonParser json, ByteBuffer numbers) throws IOException {
        if (!json.isExpectedStartArrayToken()) {
            throw malformed();
        }
        for (int count = 1; json.nextToken() != JsonToken.END_ARRAY; count++) {
            if (count > most) {
                throw malformed();
            }
            readVector(json, numbers);
        }
        if (numbers.position() == 0) {
            throw malformed();
        }
    }

    private void readVector(JsonParser json, ByteBuffer numbers) throws IOException {
        if (!json.isExpectedStartArrayToken()) {
            throw malformed();
        }
        int count = 0;
        for (JsonToken token = json.nextToken(); token != JsonToken.END_ARRAY; token = json.nextToken()) {
            if (token == null || !token.isNumeric()) {
                throw malformed();
            }
            if (++count <= column.dimension()) {
                numbers.putFloat((float) element(json));
            }
        }
        if (count != column.dimension()) {
            // Programs that were written for LanceDB look for its words.
            throw SqlException.generic(
                    "query dim(%d) doesn't match the column %s vector dim(%d); give a vector of %3$d numbers, or name another column"
                            .formatted(count, column.path().dotted(), column.dimension()));
        }
    }

    private double element(JsonParser json) throws IOException {
        double number = json.getDoubleValue();
        if (!Float.isFinite((float) number)) {
            throw SqlException.generic(Value.of(json.getText()).quoted() + " is not a finite number that fits a float");
        }
        int least = column.holdsSignedBytes() ? Byte.MIN_VALUE : 0;
        int most = least + 255;
        if (!column.holdsFloats() && (number != Math.rint(number) || number < least || number > most)) {
            throw SqlException.generic(
                    Value.of(json.getText()).quoted() + " is not a whole number from " + least + " to " + most);
        }
        return number;
    }

    private SqlException malformed() {
        return SqlException.generic(expected());
    }

    private String expected() {
        return most > 1
                ? "expected a JSON array of 1 to " + most
                        + " arrays of finite numbers, such as [[0.1, 0.2], [0.3, 0.4]]"
                : "expected a JSON array of finite numbers, such as [0.1, 0.2]";
    }
}
