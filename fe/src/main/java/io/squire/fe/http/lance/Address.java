package io.squire.fe.http.lance;

import com.google.common.base.Splitter;
import io.squire.fe.error.ErrorCode;
import io.squire.fe.error.SqlException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * What a path names.
 *
 * @param route the path with a star for each name, and without a last slash
 * @param id of the table or namespace; empty if there is none
 */
record Address(String route, String id, String index) {
    static Address of(String path) {
        List<String> parts = new ArrayList<>(Splitter.on('/').omitEmptyStrings().splitToList(path));
        String id = parts.size() > 2 ? decoded(parts.set(1, "*")) : "";
        String index = parts.size() == 5 && parts.get(2).equals("index") ? decoded(parts.set(3, "*")) : "";
        return new Address(String.join("/", parts), id, index);
    }

    /** How SHOW PROCESSLIST and the query log name the request. */
    String label() {
        return "HTTP " + route + " " + id;
    }

    /** Of a namespace that is written as the path of a URL. */
    static List<String> levels(String path) {
        return Splitter.on('/')
                .omitEmptyStrings()
                .splitToStream(path)
                .map(Address::decoded)
                .toList();
    }

    private static String decoded(String part) {
        try {
            return URLDecoder.decode(part.replace("+", "%2B"), StandardCharsets.UTF_8);
        } catch (IllegalArgumentException e) {
            throw new SqlException(ErrorCode.GENERIC, "A name in the address has a stray %; write it as %25", e);
        }
    }
}
