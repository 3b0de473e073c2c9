package io.squire.be.manifest;

import com.google.protobuf.ByteString;
import com.google.protobuf.Parser;
import io.squire.be.error.BackendException;
import io.squire.be.proto.BasePb;
import io.squire.be.proto.ColumnPb;
import io.squire.be.proto.FragmentPb;
import io.squire.be.proto.IndexListPb;
import io.squire.be.proto.ManifestPb;
import io.squire.be.proto.TransactionPb;
import io.squire.be.storage.Storage;
import io.squire.thrift.TField;
import io.squire.thrift.TVersionStamp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * The file that defines one version of a Lance dataset.
 *
 * <p>Lance's Java binding aborts the process on the fragments of old datasets and on some transactions, throws on
 * others, and hides index entries of a newer format. The file's layout is a published, stable format, so these facts
 * are read from it directly.
 */
public final class Manifest {
    static final int MAX_BYTES = 256 << 20;

    /** No version, or one before 0.9. */
    private static final Pattern EARLY_WRITER = Pattern.compile("|0\\.[0-8]\\..*");

    static final int FOOTER_BYTES = 16;
    static final int MAGIC = 0x434e414c;
    static final int STABLE_ROW_IDS = 2;

    private final ByteBuffer file;
    private final ManifestPb body;

    Manifest(byte[] bytes) throws IOException {
        file = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (bytes.length < FOOTER_BYTES || file.getInt(bytes.length - Integer.BYTES) != MAGIC) {
            throw new IOException("it does not end as a Lance manifest does");
        }
        body = section(ManifestPb.parser(), file.getLong(bytes.length - FOOTER_BYTES));
    }

    public static Manifest of(byte[] file) throws IOException {
        return new Manifest(file);
    }

    /** Empty if there is no such file. */
    public static Optional<Manifest> read(Storage dataset, String path) throws IOException {
        Optional<byte[]> bytes = dataset.read(path, MAX_BYTES);
        try {
            return bytes.isEmpty() ? Optional.empty() : Optional.of(new Manifest(bytes.get()));
        } catch (IOException | UncheckedIOException e) {
            throw new Damaged(dataset.uri() + "/" + path + " is damaged; restore it from a backup", e);
        }
    }

    public TVersionStamp stamp() {
        return new TVersionStamp(
                body.getVersion(),
                TimeUnit.SECONDS.toNanos(body.getTime().getSeconds())
                        + body.getTime().getNanos());
    }

    public long millis() {
        return TimeUnit.NANOSECONDS.toMillis(stamp().getTimestamp_nanos());
    }

    public boolean isFromEarlyLance() {
        return EARLY_WRITER.matcher(body.getWriter().getVersion()).matches();
    }

    /** Lance calls it legacy, or 0.1. Its first writers named no format. */
    public boolean hasOldestFileFormat() {
        return !body.getFileFormat().getVersion().startsWith("2.");
    }

    /** The name of its file format, if that is later than 2.2. */
    public Optional<String> unstableFileFormat() {
        return Optional.of(body.getFileFormat().getVersion()).filter(format -> format.compareTo("2.2") > 0);
    }

    public boolean hasStableRowIds() {
        return (body.getReaderFlags() & STABLE_ROW_IDS) != 0;
    }

    public long size() {
        return file.capacity();
    }

    public List<TField> schema() {
        return SchemaReader.read(body.getColumnsList());
    }

    /** The id of a field, and those of its members and elements at any depth. */
    public Set<Integer> fieldsUnder(int fieldId) {
        Set<Integer> ids = new HashSet<>(Set.of(fieldId));
        // A field is listed after its parent.
        for (ColumnPb column : body.getColumnsList()) {
            if (ids.contains(column.getParentId())) {
                ids.add(column.getId());
            }
        }
        return ids;
    }

    /** Throws if Lance would misread the dataset, or abort the process at a column's type. */
    public void checkReadable() {
        Features.unknownFlag("reader", body.getReaderFlags()).ifPresent(flag -> {
            throw BackendException.invalid(
                    "The dataset uses a feature of a later Lance (" + flag
                            + ") that Squire cannot read; read it with the program that writes it, or rewrite it without that feature");
        });
        // There Lance 7 finds a column by its distance from the file's first field id, and so reads another one.
        if (hasOldestFileFormat() && fragments().stream().anyMatch(FragmentEntry::hasSupersededField)) {
            throw BackendException.invalid(
                    "Lance 7 would misread the dataset, because a partial upsert has replaced columns of its files in the legacy format; copy its rows to a table in a later format with the program that writes it");
        }
        SchemaReader.firstFatal(body.getColumnsList()).ifPresent(column -> {
            throw BackendException.invalid("The dataset has a column " + column
                    + ", which this release of Lance cannot read; rewrite it with another type or a named time zone");
        });
    }

    /** Why nothing may be committed on top of this version. */
    public Optional<String> objectionToWriting() {
        return Features.unknownFlag("writer", body.getWriterFlags() | body.getReaderFlags())
                .or(() -> Features.unknownField(body, fragments(), indexSection()))
                .map(feature -> "The dataset uses a feature of a later Lance (" + feature
                        + ") that a commit of Squire's would lose; change its indexes with the program that writes it");
    }

    /** The dataset that a clone or branch takes files from; empty if that base is none. */
    public Optional<String> base(int id) {
        return body.getBasesList().stream()
                .filter(base -> base.getId() == id && base.getIsDataset())
                .map(BasePb::getUri)
                .findFirst();
    }

    public List<FragmentEntry> fragments() {
        return body.getFragmentsList().stream()
                .map(bytes -> new FragmentEntry(Protos.parse(FragmentPb.parser(), bytes)))
                .toList();
    }

    /** The highest that was ever given out. */
    public int lastFragmentId() {
        return fragments().stream().mapToInt(FragmentEntry::id).reduce(body.getLastFragmentId(), Math::max);
    }

    /** In the order in which Lance considers them, with Lance's own entries. */
    public List<IndexEntry> indexes() {
        return indexSection().getSegmentsList().stream().map(IndexEntry::new).toList();
    }

    public List<IndexEntry> segmentsOf(String index) {
        return indexes().stream().filter(segment -> segment.isNamed(index)).toList();
    }

    /** Older writers keep the transaction in a file of its own. Only its name is read then, as none of those is ours. */
    public TransactionEntry transaction() {
        if (!body.hasTransactionPosition() && !body.hasEarlierTransactionPosition()) {
            return TransactionEntry.named(body.getTransactionFile());
        }
        return new TransactionEntry(section(
                TransactionPb.parser(),
                body.hasTransactionPosition() ? body.getTransactionPosition() : body.getEarlierTransactionPosition()));
    }

    public ManifestPb body() {
        return body;
    }

    /** Everything before the footer. */
    ByteString sections() {
        return ByteString.copyFrom(file.slice(0, file.capacity() - FOOTER_BYTES));
    }

    private IndexListPb indexSection() {
        return body.hasIndexPosition()
                ? section(IndexListPb.parser(), body.getIndexPosition())
                : IndexListPb.getDefaultInstance();
    }

    private <T> T section(Parser<T> parser, long position) {
        long room = file.capacity() - position - Integer.BYTES;
        int length = position < 0 || room < 0 ? -1 : file.getInt((int) position);
        if (length < 0 || length > room) {
            throw new UncheckedIOException(new IOException("A manifest of the dataset is cut short"));
        }
        return Protos.parse(parser, ByteString.copyFrom(file.slice((int) position + Integer.BYTES, length)));
    }

    /** Storage gave the file, but it is no manifest. */
    public static final class Damaged extends IOException {
        private static final long serialVersionUID = 1;

        Damaged(String message, Exception cause) {
            super(message, cause);
        }
    }
}
