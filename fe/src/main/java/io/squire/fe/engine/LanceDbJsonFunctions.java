package io.squire.fe.engine;

import io.squire.common.plan.JsonPath;
import io.squire.thrift.TTypeKind;
import java.util.ArrayList;
import java.util.List;

/** The JSON functions that LanceDB's clients send. The backend has each under its name with the prefix {@code lance_}. */
final class LanceDbJsonFunctions {
    private LanceDbJsonFunctions() {}

    static void addTo(Functions table) {
        byKey(table, "json_get", SqlType.JSON);
        byKey(table, "json_get_string", SqlType.TEXT);
        byKey(table, "json_get_int", SqlType.BIGINT);
        byKey(table, "json_get_float", SqlType.DOUBLE);
        byKey(table, "json_get_bool", SqlType.BOOLEAN);
        byPath(table, "json_extract", 2, SqlType.TEXT);
        byPath(table, "json_exists", 2, SqlType.BOOLEAN);
        byPath(table, "json_array_length", 2, SqlType.BIGINT);
        byPath(table, "json_array_contains", 3, SqlType.BOOLEAN);
    }

    private static void byKey(Functions table, String name, SqlType result) {
        table.addOfLanceDb(name, 2, call -> render(name, result, call));
    }

    private static void byPath(Functions table, String name, int arguments, SqlType result) {
        table.addOfLanceDb(name, arguments, call -> {
            if (JsonPath.parse(call.constantText(1)).isEmpty()) {
                throw call.refusal(
                        "Squire cannot follow this path; write $ and then any of .name, .\"name\", [0], .* and [*]");
            }
            return render(name, result, call);
        });
    }

    private static Typed render(String name, SqlType result, FunctionCall call) {
        List<Typed> arguments = new ArrayList<>(List.of(call.of(0, TTypeKind.JSON)));
        for (int i = 1; i < call.count(); i++) {
            SqlType type = call.get(i).type();
            // LanceDB would spell other values differently as text.
            if (!type.is(TTypeKind.TEXT) && (!type.isWhole() || type.is(TTypeKind.BOOLEAN))) {
                throw call.refusal("argument " + (i + 1) + " is of type " + type + "; put it in single quotes");
            }
            arguments.add(call.text(i));
        }
        return Typed.of(result, "lance_" + name + "($*)", arguments);
    }
}
