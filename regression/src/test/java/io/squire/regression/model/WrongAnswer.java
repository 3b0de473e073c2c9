package io.squire.regression.model;

import com.google.common.collect.Sets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** An answer that the model rules out. The kind is the same for all answers that are wrong in the same way. */
final class WrongAnswer extends Exception {
    private static final long serialVersionUID = 1L;

    final String kind;

    WrongAnswer(String kind, String detail) {
        super(detail);
        this.kind = kind;
    }

    static void require(boolean right, String kind, Object got, Object expected) throws WrongAnswer {
        if (!right) {
            throw new WrongAnswer(kind, "got " + got + ", expected " + expected);
        }
    }

    /** Requires that many of the matching rows, each once. */
    static void requireRows(List<Long> ids, List<Item> matching, int count) throws WrongAnswer {
        Set<Long> allowed = new HashSet<>(matching.stream().map(Item::id).toList());
        Set<Long> seen = new HashSet<>();
        for (long id : ids) {
            if (!seen.add(id)) {
                throw new WrongAnswer("a row twice", "id " + id);
            }
            if (!allowed.contains(id)) {
                throw new WrongAnswer("a row that does not match", "id " + id);
            }
        }
        require(
                ids.size() == count,
                ids.size() < count ? "rows missing" : "too many rows",
                ids.size(),
                count + ", as from ids "
                        + Sets.difference(allowed, seen).stream()
                                .sorted()
                                .limit(5)
                                .toList());
    }

    static int pageSize(int matching, int limit, int offset) {
        return Math.max(0, Math.min(limit, matching - offset));
    }
}
