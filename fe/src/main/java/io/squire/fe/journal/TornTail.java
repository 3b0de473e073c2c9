package io.squire.fe.journal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.OptionalInt;
import java.util.zip.CRC32C;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes a record whose write was cut short by a crash. Ratis fills its open segment with zeros in advance, so it takes
 * such a record for corruption and would not start. A record that was never written whole was never acknowledged.
 */
final class TornTail {
    private static final Logger LOG = LoggerFactory.getLogger(TornTail.class);
    private static final int SEGMENT_HEADER_BYTES = 8;
    private static final int MAX_LENGTH_BYTES = 4;

    private TornTail() {}

    /** Leaves any other damage for Ratis to report. */
    static void repair(Path logDirectory) throws IOException {
        if (!Files.isDirectory(logDirectory)) {
            return;
        }
        try (DirectoryStream<Path> segments = Files.newDirectoryStream(logDirectory, "log_inprogress_*")) {
            for (Path segment : segments) {
                OptionalInt torn = tornOffset(Files.readAllBytes(segment));
                if (torn.isPresent()) {
                    LOG.warn(
                            "The last journal record, at byte {} of {}, was not written whole. It was never acknowledged, and is dropped.",
                            torn.getAsInt(),
                            segment);
                    try (FileChannel file = FileChannel.open(segment, StandardOpenOption.WRITE)) {
                        file.truncate(torn.getAsInt());
                        file.force(true);
                    }
                }
            }
        }
    }

    /** A record is a varint length, the entry, and the CRC-32C of both. A torn one has only zeros from some point within it. */
    private static OptionalInt tornOffset(byte[] segment) throws IOException {
        int written = segment.length;
        while (written > 0 && segment[written - 1] == 0) {
            written--;
        }
        for (int start = SEGMENT_HEADER_BYTES; start < written; ) {
            int end = endOfRecord(segment, start);
            if (!isWhole(segment, start, end)) {
                if (end <= written) {
                    return OptionalInt.empty();
                }
                // A damaged length can also point past the end, but then whole records follow it.
                for (int later = start + 1; later < written; later++) {
                    if (segment[later] != 0 && isWhole(segment, later, endOfRecord(segment, later))) {
                        throw new IOException("the record at byte " + start + " of its open segment is damaged");
                    }
                }
                return OptionalInt.of(start);
            }
            start = end;
        }
        return OptionalInt.empty();
    }

    private static int endOfRecord(byte[] segment, int start) {
        int length = 0;
        int at = start;
        for (int i = 0; i < MAX_LENGTH_BYTES && at < segment.length; i++) {
            byte part = segment[at++];
            length |= (part & 0x7f) << (7 * i);
            if (part >= 0) {
                break;
            }
        }
        return at + length + Integer.BYTES;
    }

    private static boolean isWhole(byte[] segment, int start, int end) {
        if (end > segment.length) {
            return false;
        }
        CRC32C checksum = new CRC32C();
        checksum.update(segment, start, end - Integer.BYTES - start);
        return (int) checksum.getValue() == ByteBuffer.wrap(segment).getInt(end - Integer.BYTES);
    }
}
