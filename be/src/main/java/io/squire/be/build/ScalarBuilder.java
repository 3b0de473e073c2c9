package io.squire.be.build;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.squire.be.manifest.IndexEntry;
import io.squire.be.storage.Storage;
import io.squire.common.index.IndexKind;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.lance.index.Index;
import org.lance.index.IndexType;

/** Builds the scalar indexes. */
final class ScalarBuilder implements IndexBuilder {
    private static final double NANOS_PER_VALUE = 500;
    private static final double NANOS_PER_TOKENISED_TEXT = 20_000;

    private static final ImmutableSet<IndexKind> BUILT_AS_PARTS =
            Sets.immutableEnumSet(IndexKind.BTREE, IndexKind.BITMAP, IndexKind.ZONEMAP);
    private static final Pattern PART_FILE = Pattern.compile("part_\\d+_(.+)");

    @Override
    public Index build(BuildOrder order) throws IOException {
        IndexKind kind = order.spec().kind();
        IndexType type = IndexType.valueOf(kind.name());
        order.progress()
                .whileComputing(
                        "building",
                        0,
                        order.rows() * (kind == IndexKind.NGRAM ? NANOS_PER_TOKENISED_TEXT : NANOS_PER_VALUE));
        // Lance builds the other types only with a commit, and no part without rows.
        if (order.rows() == 0 || !BUILT_AS_PARTS.contains(kind)) {
            return order.writeFilesThroughClone(type, ScalarParameters.whole(order.spec()));
        }
        Index index = order.writeFiles(type, ScalarParameters.part(order.spec()), order.fragmentIds());
        promoteOnlyPart(order.storage(), IndexEntry.directory(order.uuid()));
        return index;
    }

    /** The only part of a build differs from a whole index just in its file names. Lance's merging of parts would double the time. */
    private static void promoteOnlyPart(Storage dataset, String segment) throws IOException {
        for (String file : dataset.list(segment)) {
            Matcher part = PART_FILE.matcher(file);
            if (part.matches()) {
                dataset.link(segment + "/" + file, segment + "/" + part.group(1));
                dataset.delete(segment + "/" + file);
            }
        }
    }
}
