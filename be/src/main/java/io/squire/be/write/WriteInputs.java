package io.squire.be.write;

import com.google.common.base.Strings;
import com.google.common.io.Closer;
import io.squire.be.engine.Engine;
import io.squire.be.error.BackendException;
import io.squire.be.query.Scans;
import io.squire.be.rows.ArrowStreams;
import io.squire.be.rows.ConformedRows;
import io.squire.be.rows.HeldRows;
import io.squire.be.rows.RowSource;
import io.squire.be.rows.Spool;
import io.squire.thrift.TRead;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TStatusCode;
import io.squire.thrift.TVersionSelector;
import io.squire.thrift.TWriteRequest;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/** Gets the rows of writes for one attempt to commit them: those that were uploaded, and those that their queries give. */
final class WriteInputs {
    /** A row's key, address and place take about so many bytes of the heap, in a share of it that one write may use. */
    private static final int HEAP_BYTES_PER_ROW = 512;

    private static final int HELD_SHARE = 4;

    private final WriteServices services;
    private final Optional<TableVersion> base;
    private final Closer resources;

    /** @param content equal only for equal rows */
    record Given(RowSource rows, Object content) {}

    /** Rows that each belong to a stored one. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Addressed(Given given, long[] addresses) {}

    /** @param resources closed after the attempt */
    WriteInputs(WriteServices services, Optional<TableVersion> base, Closer resources) {
        this.services = services;
        this.base = base;
        this.resources = resources;
    }

    /** For the writes that keep something of each row in memory. */
    static void requireFewEnough(long rows) {
        long most = Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_ROW;
        if (rows > most) {
            throw BackendException.invalid(
                    "A write that looks up keys or changes stored rows may touch %d rows on this backend, and this one touches %d; split it, or raise memory_limit"
                            .formatted(most, rows));
        }
    }

    static RowSource heldIfSmall(RowSource rows, BufferAllocator allocator, Closer owner) throws IOException {
        return HeldRows.within(allocator.getLimit() / HELD_SHARE, rows, allocator)
                .<RowSource>map(owner::register)
                .orElse(rows);
    }

    BufferAllocator allocator() {
        return services.allocator();
    }

    Engine engine() {
        return services.sources().engine();
    }

    /** Throws once a write has run out of time. */
    void checkDeadline(Write write) {
        if (!services.clock().instant().isBefore(write.deadline())) {
            throw new BackendException(
                    TStatusCode.TIMEOUT, "The write ran out of time before its commit; raise its timeout");
        }
    }

    RowSource heldIfSmall(RowSource rows) throws IOException {
        return heldIfSmall(rows, allocator(), resources);
    }

    HeldRows held(RowSource rows) throws IOException {
        return resources.register(HeldRows.of(rows, allocator()));
    }

    /** Some of the table's columns. */
    Given rows(Write write, TableColumns columns) throws IOException {
        TWriteRequest request = write.request();
        if (request.isSetQuery()) {
            return given(write, run(write, request.getQuery()), 0, named(request.getColumns(), columns));
        }
        ArrowStreams upload = write.upload().orElseThrow();
        List<String> names = request.isSetColumns()
                ? request.getColumns()
                : upload.schema().getFields().stream()
                        .map(field -> Strings.nullToEmpty(field.getName()))
                        .toList();
        if (upload.schema().getFields().isEmpty()) {
            throw BackendException.invalid("The rows have no column; give them at least one");
        }
        return new Given(write.conformed(conform(write, upload, 0, named(names, columns))), write);
    }

    private static List<Field> named(List<String> names, TableColumns columns) {
        return names.isEmpty() ? columns.fields() : columns.findAll(names);
    }

    /** Of a query whose first column tells the stored row, and whose others are for some columns. */
    Addressed addressed(Write write, TRead query, List<Field> fields) throws IOException {
        if (!readsTarget(write, scans(query).get(0))) {
            throw new BackendException(
                    TStatusCode.STALE_SNAPSHOT, "The table was moved after the write was planned; run it again");
        }
        ArrowStreams pages = run(write, query);
        requireFewEnough(fields.isEmpty() ? pages.rows() / Long.BYTES : pages.rows());
        LongStream.Builder ids = LongStream.builder();
        pages.each((batch, dictionaries) -> IntStream.range(0, batch.getRowCount())
                .forEach(row -> ids.add(((Number) batch.getVector(0).getObject(row)).longValue())));
        return new Addressed(given(write, pages, 1, fields), ids.build().toArray());
    }

    private Given given(Write write, ArrowStreams pages, int skipped, List<Field> fields) throws IOException {
        return new Given(
                heldIfSmall(conform(write, pages, skipped, fields)),
                List.of(write, pages.bytes().digest()));
    }

    private ConformedRows conform(Write write, ArrowStreams streams, int skipped, List<Field> fields) {
        int given = streams.schema().getFields().size() - skipped;
        if (streams.rows() > 0 && given != fields.size()) {
            throw BackendException.invalid("The rows have %d values for %d columns; name the columns that they are for"
                    .formatted(given, fields.size()));
        }
        return new ConformedRows(
                streams, skipped, fields, ZoneId.of(write.request().getTime_zone()), allocator());
    }

    private ArrowStreams run(Write write, TRead given) throws IOException {
        TRead query = given.deepCopy();
        for (TScanRequest scan : Scans.withThoseOfFilters(scans(query))) {
            if (base.isPresent() && readsTarget(write, scan)) {
                scan.setVersion(new TVersionSelector()
                        .setVersion(base.get().number())
                        .setBranch(write.branch().orElse(null)));
            }
        }
        String id = UUID.randomUUID().toString();
        long deadline = write.request().getDeadline_ms();
        Scans scans = services.scans();
        Spool pages = resources.register(services.spools().create());
        TScanPage page = query.isSetScan()
                ? scans.open(query.getScan().setScan_id(id).setDeadline_ms(deadline))
                : scans.open(query.getEngine().setScan_id(id).setDeadline_ms(deadline));
        try {
            for (; ; page = scans.next(id)) {
                if (page.getRow_count() > 0) {
                    pages.append(page.getArrow());
                }
                if (page.isLast()) {
                    return ArrowStreams.fromQuery(pages, allocator());
                }
            }
        } finally {
            if (!page.isLast()) {
                scans.close(id);
            }
        }
    }

    static List<TScanRequest> scans(TRead query) {
        return query.isSetScan() ? List.of(query.getScan()) : query.getEngine().getScans();
    }

    /** Whether it reads the latest version of what the write changes. */
    private static boolean readsTarget(Write write, TScanRequest scan) {
        TVersionSelector version = Objects.requireNonNullElseGet(scan.getVersion(), TVersionSelector::new);
        return scan.getDataset().getUri().equals(write.table().uri())
                && !(version.isSetVersion() || version.isSetTag() || version.isSetTimestamp_ms())
                && Objects.requireNonNullElse(version.getBranch(), "main")
                        .equals(write.branch().orElse("main"));
    }
}
