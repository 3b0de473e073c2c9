package io.squire.be.rows;

import org.apache.arrow.vector.types.pojo.Field;

/** Tells JSON columns from others. Lance stores JSON in a binary form, and Arrow knows it as an extension type. */
public final class JsonColumns {
    public static final String EXTENSION = "ARROW:extension:name";
    public static final String STORED = "lance.json";

    private JsonColumns() {}

    public static boolean isStored(Field field) {
        return STORED.equals(field.getMetadata().get(EXTENSION));
    }

    public static boolean isJson(Field field) {
        return isStored(field) || "arrow.json".equals(field.getMetadata().get(EXTENSION));
    }
}
