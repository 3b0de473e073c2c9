package io.squire.be.testing;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.LocalStorage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;
import org.lance.WriteDatasetBuilder;
import org.lance.WriteParams.WriteMode;
import org.lance.ipc.LanceScanner;

/** Writes Lance datasets, as another program would. */
public final class Tables {
    public static final BufferAllocator ALLOCATOR = new RootAllocator();
    public static final int DIMENSION = 16;
    public static final int FRAGMENT_ROWS = 500;
    public static final ArrowType INT = new ArrowType.Int(32, true);
    public static final ArrowType FLOAT = new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);

    private Tables() {}

    public static Field field(String name, ArrowType type, Field... children) {
        return new Field(name, FieldType.nullable(type), List.of(children));
    }

    public static Field vectors(String name, ArrowType element, int dimension) {
        return field(name, new ArrowType.FixedSizeList(dimension), field("item", element));
    }

    public static Path items(Path path, int rows) {
        items(path, 0, rows, WriteMode.CREATE).execute().close();
        return path;
    }

    /** Columns id, x (id % 10, NULL if id % 7 is 0), tag, v, and struct s with "a b" (id) and half-precision vectors V. */
    public static WriteDatasetBuilder items(Path path, int firstId, int rows, WriteMode mode) {
        List<Field> fields = List.of(
                field("id", INT),
                field("x", INT),
                field("tag", new ArrowType.Utf8()),
                vectors("v", FLOAT, DIMENSION),
                field(
                        "s",
                        new ArrowType.Struct(),
                        field("a b", INT),
                        vectors("V", new ArrowType.FloatingPoint(FloatingPointPrecision.HALF), DIMENSION)));
        return writer(path, fields, rows, (root, row) -> {
                    int id = firstId + row;
                    ((IntVector) root.getVector("id")).setSafe(row, id);
                    if (id % 7 != 0) {
                        ((IntVector) root.getVector("x")).setSafe(row, id % 10);
                    }
                    ((VarCharVector) root.getVector("tag"))
                            .setSafe(row, ("t" + id % 4).getBytes(StandardCharsets.UTF_8));
                    StructVector struct = (StructVector) root.getVector("s");
                    struct.setIndexDefined(row);
                    ((IntVector) struct.getChild("a b")).setSafe(row, id);
                    if (hasVector(id)) {
                        setVector(root.getVector("v"), row, vector(id));
                        setVector(struct.getChild("V"), row, vector(id));
                    }
                })
                .mode(mode)
                .maxRowsPerFile(FRAGMENT_ROWS);
    }

    public static boolean hasVector(int id) {
        return id % 5 != 0;
    }

    /** Not centred on zero, which a codebook trained on the wrong points would not survive. */
    public static float[] vector(int id) {
        SplittableRandom random = new SplittableRandom(id);
        float[] vector = new float[DIMENSION];
        for (int i = 0; i < DIMENSION; i++) {
            vector[i] = (float) (1 + random.nextGaussian());
        }
        return vector;
    }

    public static void setVector(FieldVector column, int row, float... values) {
        FixedSizeListVector lists = (FixedSizeListVector) column;
        lists.setNotNull(row);
        for (int i = 0; i < values.length; i++) {
            if (lists.getDataVector() instanceof Float2Vector halves) {
                halves.setSafeWithPossibleTruncate(row * values.length + i, values[i]);
            } else {
                ((FloatingPointVector) lists.getDataVector())
                        .setSafeWithPossibleTruncate(row * values.length + i, values[i]);
            }
        }
    }

    public static WriteDatasetBuilder writer(
            Path path, List<Field> fields, int rows, BiConsumer<VectorSchemaRoot, Integer> fill) {
        return Dataset.write().allocator(ALLOCATOR).uri(path.toString()).reader(reader(fields, rows, null, fill));
    }

    public static ArrowReader reader(
            List<Field> fields, int rows, DictionaryProvider dictionaries, BiConsumer<VectorSchemaRoot, Integer> fill) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (VectorSchemaRoot root = VectorSchemaRoot.create(new Schema(fields), ALLOCATOR);
                ArrowStreamWriter writer = new ArrowStreamWriter(root, dictionaries, bytes)) {
            root.allocateNew();
            IntStream.range(0, rows).forEach(row -> fill.accept(root, row));
            root.setRowCount(rows);
            writer.writeBatch();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new ArrowStreamReader(new ByteArrayInputStream(bytes.toByteArray()), ALLOCATOR) {
            @Override
            public boolean loadNextBatch() throws IOException {
                boolean loaded = super.loadNextBatch();
                // Lance needs decimals aligned to 16 bytes, which a buffer of their own is.
                getVectorSchemaRoot().getFieldVectors().stream()
                        .filter(vector -> loaded && vector.getField().getType() instanceof ArrowType.Decimal)
                        .forEach(FieldVector::reAlloc);
                return loaded;
            }
        };
    }

    public static Dataset open(Path path) {
        return Dataset.open().allocator(ALLOCATOR).uri(path.toString()).build();
    }

    public static void change(Path path, Consumer<Dataset> change) {
        try (Dataset dataset = open(path)) {
            change.accept(dataset);
        }
    }

    public static <T> T read(Path path, Function<Dataset, T> reading) {
        try (Dataset dataset = open(path)) {
            return reading.apply(dataset);
        }
    }

    /** Reads a scan to its end, which completes its statistics, and counts its rows. */
    @CanIgnoreReturnValue
    public static long drain(LanceScanner scanner) throws IOException {
        long rows = 0;
        try (ArrowReader reader = scanner.scanBatches()) {
            while (reader.loadNextBatch()) {
                rows += reader.getVectorSchemaRoot().getRowCount();
            }
        }
        return rows;
    }

    public static void append(Path path, int firstId, int rows) {
        items(path, firstId, rows, WriteMode.APPEND).execute().close();
    }

    public static void delete(Path path) {
        try {
            new LocalStorage(path).delete("");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Swaps text in the latest manifest for text of equal length, as if another release had written it. */
    public static void patchManifest(Path table, String text, String replacement) throws IOException {
        Versions versions = new Versions(new LocalStorage(table));
        Path manifest = table.resolve(
                versions.locate(versions.latestNumber()).orElseThrow().path());
        Files.writeString(
                manifest,
                Files.readString(manifest, StandardCharsets.ISO_8859_1).replace(text, replacement),
                StandardCharsets.ISO_8859_1);
    }

    /** Every file under a directory, with its size. */
    public static Map<String, Long> files(Path directory) throws IOException {
        return new LocalStorage(directory).sizes("");
    }
}
