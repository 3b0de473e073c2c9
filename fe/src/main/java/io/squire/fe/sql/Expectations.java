package io.squire.fe.sql;

import io.squire.fe.sql.grammar.SqlParser;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.ATNState;
import org.antlr.v4.runtime.atn.RuleStopState;
import org.antlr.v4.runtime.atn.RuleTransition;
import org.antlr.v4.runtime.atn.Transition;
import org.jspecify.annotations.Nullable;

/**
 * Finds the first token that no sentence of the grammar can have, and all that could stand there. ANTLR's own report
 * lists what was possible where its last decision began, which may be several tokens earlier.
 */
final class Expectations {
    private static final int LAST_TYPE = SqlParser.VOCABULARY.getMaxTokenType();

    /** A token's position, and the types of token that would have fitted. */
    record Mismatch(int index, Set<Integer> expected) {}

    /** Compared by identity, which is enough without left recursion and keeps hashing cheap. */
    private static final class Frame {
        private final Position returnTo;

        Frame(Position returnTo) {
            this.returnTo = returnTo;
        }
    }

    private record Position(ATNState state, @Nullable Frame caller) {}

    private Expectations() {}

    static Mismatch firstMismatch(int rule, List<Token> tokens) {
        List<Position> ready = closure(List.of(new Position(SqlParser._ATN.ruleToStartState[rule], null)));
        int index = 0;
        for (; index < tokens.size() - 1; index++) {
            List<Position> next = step(ready, tokens.get(index).getType());
            if (next.isEmpty()) {
                break;
            }
            ready = closure(next);
        }
        Set<Integer> expected = new TreeSet<>();
        for (int type = Token.EOF; type <= LAST_TYPE; type++) {
            if (!step(ready, type).isEmpty()) {
                expected.add(type);
            }
        }
        return new Mismatch(index, expected);
    }

    private static List<Position> step(List<Position> ready, int type) {
        List<Position> next = new ArrayList<>();
        for (Position position : ready) {
            for (Transition edge : position.state.getTransitions()) {
                if (edge.matches(type, Token.MIN_USER_TOKEN_TYPE, LAST_TYPE)) {
                    next.add(new Position(edge.target, position.caller));
                }
            }
        }
        return next;
    }

    /** The positions that wait for a token and are reached without one. */
    private static List<Position> closure(List<Position> start) {
        List<Position> ready = new ArrayList<>();
        Set<Position> seen = new HashSet<>();
        Deque<Position> open = new ArrayDeque<>(start);
        while (!open.isEmpty()) {
            Position position = open.pop();
            if (!seen.add(position)) {
                continue;
            }
            if (position.state instanceof RuleStopState) {
                if (position.caller != null) {
                    open.push(position.caller.returnTo);
                }
            } else if (position.state.onlyHasEpsilonTransitions()) {
                for (Transition edge : position.state.getTransitions()) {
                    open.push(new Position(
                            edge.target,
                            edge instanceof RuleTransition call
                                    ? new Frame(new Position(call.followState, position.caller))
                                    : position.caller));
                }
            } else {
                ready.add(position);
            }
        }
        return ready;
    }
}
