package io.squire.be.engine;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.squire.common.plan.JsonPath;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/** A JSON value as Lance prints it. Its parts keep that spelling, which DuckDB's functions would change. */
record JsonText(String text) {
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    enum Kind {
        OBJECT,
        ARRAY,
        STRING,
        BOOLEAN,
        NULL,
        NUMBER
    }

    /** An old writer stored JSON as it was typed, and Lance reads an empty value as null. */
    static JsonText of(String stored) {
        return new JsonText(stored.isBlank() ? "null" : stored.strip());
    }

    Kind kind() {
        return switch (text.charAt(0)) {
            case '{' -> Kind.OBJECT;
            case '[' -> Kind.ARRAY;
            case '"' -> Kind.STRING;
            case 't', 'f' -> Kind.BOOLEAN;
            case 'n' -> Kind.NULL;
            default -> Kind.NUMBER;
        };
    }

    /** A string without its quotes and escapes, and anything else as it is printed. */
    String content() {
        if (kind() != Kind.STRING) {
            return text;
        }
        try (JsonParser json = JSON.createParser(text)) {
            return json.nextTextValue();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<JsonText> at(JsonPath path) {
        List<JsonText> found = List.of(this);
        for (JsonPath.Step step : path.steps()) {
            found = found.stream().flatMap(value -> value.at(step).stream()).toList();
        }
        return found;
    }

    List<JsonText> at(JsonPath.Step step) {
        if (step instanceof JsonPath.Member member) {
            return parts(Kind.OBJECT, (name, position) -> name.equals(member.name()));
        } else if (step instanceof JsonPath.Element element) {
            return parts(Kind.ARRAY, (name, position) -> position == element.position());
        } else if (step instanceof JsonPath.AllMembers) {
            return parts(Kind.OBJECT, (name, position) -> true);
        }
        // As in the lax mode of SQL's paths, any other value counts as an array of itself.
        return kind() == Kind.ARRAY ? elements() : List.of(this);
    }

    /** None unless it is an array. */
    List<JsonText> elements() {
        return parts(Kind.ARRAY, (name, position) -> true);
    }

    private List<JsonText> parts(Kind container, BiPredicate<String, Integer> wanted) {
        List<JsonText> parts = new ArrayList<>();
        if (kind() != container) {
            return parts;
        }
        try (JsonParser json = JSON.createParser(text.toCharArray())) {
            json.nextToken();
            int position = 0;
            for (JsonToken token = json.nextValue(); !token.isStructEnd(); token = json.nextValue()) {
                int start = (int) json.currentTokenLocation().getCharOffset();
                boolean taken = wanted.test(container == Kind.OBJECT ? json.currentName() : "", position++);
                json.skipChildren();
                if (taken) {
                    json.finishToken();
                    parts.add(new JsonText(
                            text.substring(start, (int) json.currentLocation().getCharOffset())));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return parts;
    }
}
