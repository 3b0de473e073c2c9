package io.squire.be.segment;

import com.fasterxml.jackson.databind.JsonNode;
import io.squire.common.index.IndexKind;

/** What a segment's entry and files say of it. */
public sealed interface SegmentFormat {
    /** Its files are missing, cut short or at odds with themselves. */
    record Broken(String reason) implements SegmentFormat {}

    /** Its files are whole, but of a type or an age that Squire does not know. */
    record Unknown() implements SegmentFormat {}

    record Scalar(IndexKind kind) implements SegmentFormat {}

    /** A text index, with its settings in Lance's spelling. */
    record Text(JsonNode tokenizer) implements SegmentFormat {}

    /** The quantiser says how it stores a vector, in Lance's spelling */
    record Vector(IndexKind kind, String metric, int partitions, JsonNode quantiser) implements SegmentFormat {}
}
