package io.squire.be.manifest;

import com.google.common.collect.Lists;
import com.google.protobuf.Message;
import io.squire.be.proto.FragmentPb;
import io.squire.be.proto.IndexListPb;
import io.squire.be.proto.ManifestPb;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What Lance 7 understands of a manifest. It would silently drop anything else from the next version that it writes. */
final class Features {
    /** Deletions, stable row ids, the second file format, a config, base paths, and no transaction file. */
    private static final long KNOWN_FLAGS = 0b11_1111;

    private Features() {}

    static Optional<String> unknownFlag(String kind, long flags) {
        long unknown = flags & ~KNOWN_FLAGS;
        return unknown == 0 ? Optional.empty() : Optional.of(kind + " flag " + Long.numberOfTrailingZeros(unknown));
    }

    static Optional<String> unknownField(ManifestPb manifest, List<FragmentEntry> entries, IndexListPb indexes) {
        List<FragmentPb> fragments = Lists.transform(entries, FragmentEntry::message);
        return unknown("manifest", Stream.of(manifest))
                .or(() -> unknown("column", manifest.getColumnsList().stream()))
                .or(() -> unknown("fragment", fragments.stream()))
                .or(() -> unknown("data file", fragments.stream().flatMap(each -> each.getFilesList().stream())))
                .or(() -> unknown("deletion file", fragments.stream().map(FragmentPb::getDeletions)))
                .or(() -> unknown("index list", Stream.of(indexes)))
                .or(() -> unknown("index", indexes.getSegmentsList().stream()));
    }

    private static Optional<String> unknown(String kind, Stream<? extends Message> messages) {
        return messages.flatMap(message -> message.getUnknownFields().asMap().keySet().stream())
                .findFirst()
                .map(field -> kind + " field " + field);
    }
}
