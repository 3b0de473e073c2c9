package io.squire.be.manifest;

import com.google.common.collect.ImmutableSet;
import io.squire.be.proto.ManifestPb;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Says what Lance 7 is not proven to carry over when it rewrites a fragment. */
public final class Compactability {
    private static final ImmutableSet<String> FILE_FORMATS = ImmutableSet.of("2.0", "2.1", "2.2");

    private Compactability() {}

    /** As a clause. */
    public static Optional<String> obstacle(Manifest table) {
        return obstacleToRows(table)
                .or(() -> Optional.of("it may keep files in other places, as a shallow clone does")
                        .filter(reason -> table.body().getBasesCount() > 0));
    }

    /** What stands in the way of adding and deleting rows too. */
    public static Optional<String> obstacleToRows(Manifest table) {
        ManifestPb body = table.body();
        if (table.objectionToWriting().isPresent()) {
            return Optional.of("it uses a feature of a later Lance");
        }
        if (!FILE_FORMATS.contains(body.getFileFormat().getVersion())) {
            return Optional.of("its files are not of format 2.0, 2.1 or 2.2");
        }

        if (table.indexes().stream().anyMatch(IndexEntry::isInternal)) {
            return Optional.of("it has a write-ahead log, or a compaction has put off remapping its indexes");
        }
        if (table.fragments().stream()
                .anyMatch(fragment -> fragment.rows().isEmpty()
                        || fragment.message().hasRowIdsFile()
                        || fragment.message().hasCreatedAtFile()
                        || fragment.message().hasUpdatedAtFile())) {
            return Optional.of("a fragment has no row count, or keeps its row ids in a file");
        }
        return table.schema().stream()
                .filter(column -> !isProven(column))
                .findFirst()
                .map(column -> "column " + column.getName() + " holds blobs, a dictionary or an unknown type");
    }

    private static boolean isProven(TField field) {
        return field.getKind() != TTypeKind.UNSUPPORTED
                && !field.getNative_type().equals("dictionary")
                && Stream.ofNullable(field.getChildren()).flatMap(List::stream).allMatch(Compactability::isProven);
    }
}
