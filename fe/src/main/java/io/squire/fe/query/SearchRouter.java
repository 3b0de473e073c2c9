package io.squire.fe.query;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.squire.fe.backend.BackendCall;
import io.squire.fe.backend.BackendRpc;
import io.squire.fe.backend.Delivery;
import io.squire.fe.time.Budget;
import io.squire.thrift.TScanPage;
import io.squire.thrift.TScanRequest;
import io.squire.thrift.TVectorSearch;
import java.util.Objects;
import java.util.Optional;

/** Sends a search to one backend, or to several. Its later pages go where its first did, since their order is remembered there. Thread-safe. */
final class SearchRouter {

    private static final int MAX_SEARCHES = 100_000;

    private final BackendRpc rpc;
    private final Splits splits;

    /** By a hash of the search. A collision sends a page to another backend, which works the order out again. */
    private final Cache<Integer, String> backends =
            CacheBuilder.newBuilder().maximumSize(MAX_SEARCHES).build();

    SearchRouter(BackendRpc rpc, Splits splits) {
        this.rpc = rpc;
        this.splits = splits;
    }

    Delivery.Answered<TScanPage> open(TScanRequest request, Budget budget, BackendCall<TScanPage> call) {
        String uri = request.getDataset().getUri();
        TVectorSearch search = request.getSearch();
        if (search == null) {
            return rpc.search(uri, budget, call);
        }
        int key = Objects.hash(uri, search.bufferForQuery_floats(), search.getFilter(), request.getText_search());
        long offset = request.getOffset()
                + (request.isSetFusion() ? request.getFusion().getOffset() : search.getOffset());
        Optional<String> earlier = offset == 0 ? Optional.empty() : Optional.ofNullable(backends.getIfPresent(key));
        Optional<TScanPage> merged = earlier.isPresent() ? Optional.empty() : splits.search(request, budget);
        if (merged.isPresent()) {
            backends.invalidate(key);
            return new Delivery.Answered<>("", merged.get());
        }
        Delivery.Answered<TScanPage> answer = rpc.search(uri, earlier, budget, call);
        backends.put(key, answer.backend());
        splits.learn(request, answer.value());
        return answer;
    }
}
