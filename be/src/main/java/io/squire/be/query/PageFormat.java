package io.squire.be.query;

import com.google.common.collect.Streams;
import io.squire.be.error.BackendException;
import io.squire.be.plan.AccessPath;
import io.squire.common.Statuses;
import io.squire.common.arrow.ArrowTypes;
import io.squire.common.arrow.ArrowValues;
import io.squire.common.arrow.Page;
import io.squire.thrift.TField;
import io.squire.thrift.TScanPage;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * How the pages of one query are sent.
 *
 * @param arrow false for a frontend of 0.2.0, which takes single values
 * @param zone in which those show a time
 */
record PageFormat(List<TField> columns, boolean arrow, ZoneId zone, BufferAllocator allocator) {
    /** @param zone null for UTC */
    static PageFormat of(List<TField> columns, boolean arrow, @Nullable String zone, BufferAllocator allocator) {
        try {
            return new PageFormat(columns, arrow, zone == null ? ZoneOffset.UTC : ZoneId.of(zone), allocator);
        } catch (DateTimeException e) {
            throw BackendException.invalid(
                    "Unknown time zone '" + zone + "'; use one like UTC, +08:00 or Europe/Paris");
        }
    }

    Page allocate(int expectedRows) {
        return Page.allocate(fields(), expectedRows, allocator);
    }

    /** Whether the vectors already have the types of a page, and are not much larger than one. */
    boolean takesAsTheyAre(List<FieldVector> vectors) {
        return arrow
                && !vectors.isEmpty()
                && Streams.zip(
                                fields().stream(),
                                vectors.stream().map(FieldVector::getField),
                                PageFormat::isPlainAndAlike)
                        .allMatch(alike -> alike)
                && vectors.stream().mapToLong(FieldVector::getBufferSize).sum() <= 2L * AccessPath.PAGE_BYTES;
    }

    TScanPage encodeAsTheyAre(List<FieldVector> vectors, int rows) {
        return new TScanPage(Statuses.ok())
                .setRow_count(rows)
                .setArrow(Page.toBytes(new VectorSchemaRoot(fields(), vectors, rows)));
    }

    private List<Field> fields() {
        return columns.stream().map(column -> ArrowTypes.field("", column)).toList();
    }

    /** A list or a struct may hold values that none of its rows shows, so it is copied. */
    private static boolean isPlainAndAlike(Field wanted, Field read) {
        return wanted.getType().equals(read.getType())
                && read.getDictionary() == null
                && (wanted.getChildren().isEmpty()
                        || (wanted.getType() instanceof ArrowType.FixedSizeList
                                && isPlainAndAlike(
                                        wanted.getChildren().get(0),
                                        read.getChildren().get(0))));
    }

    TScanPage encode(Page page, int rows, boolean last) {
        page.setRows(rows);
        TScanPage sent = new TScanPage(Statuses.ok()).setRow_count(rows).setLast(last);
        if (arrow) {
            return sent.setArrow(page.toBytes());
        }
        ArrowValues values = new ArrowValues(zone);
        return sent.setValues(IntStream.range(0, columns.size())
                .mapToObj(i -> IntStream.range(0, rows)
                        .mapToObj(row -> values.of(columns.get(i), page.column(i), row))
                        .toList())
                .toList());
    }
}
