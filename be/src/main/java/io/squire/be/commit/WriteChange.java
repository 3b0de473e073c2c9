package io.squire.be.commit;

import com.google.protobuf.ByteString;
import io.squire.thrift.TVersionStamp;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/**
 * A version that holds clients' writes. Every file that it names is durable already.
 *
 * @param base empty for a dataset's first version
 * @param file the manifest, which goes to the path
 * @param addedFragments the ids that it is the first to use
 */
public record WriteChange(
        String transactionId,
        Instant deadline,
        Optional<TVersionStamp> base,
        String path,
        ByteString file,
        Set<Integer> addedFragments)
        implements Transaction {

    @Override
    public long onto() {
        return base.map(TVersionStamp::getVersion).orElse(0L);
    }
}
