package io.squire.cli.shell;

import com.google.common.collect.ImmutableSet;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** The rows of a result as text. */
final class TextRows {
    private static final ImmutableSet<Integer> NUMBERS = ImmutableSet.of(
            Types.TINYINT,
            Types.SMALLINT,
            Types.INTEGER,
            Types.BIGINT,
            Types.REAL,
            Types.FLOAT,
            Types.DOUBLE,
            Types.DECIMAL);
    private static final ImmutableSet<Integer> BYTES =
            ImmutableSet.of(Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB);

    private final ResultSet result;
    private final List<String> labels = new ArrayList<>();
    private final List<Integer> types = new ArrayList<>();

    TextRows(ResultSet result) throws SQLException {
        this.result = result;
        ResultSetMetaData columns = result.getMetaData();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            labels.add(columns.getColumnLabel(i));
            types.add(columns.getColumnType(i));
        }
    }

    List<String> labels() {
        return labels;
    }

    boolean isNumber(int index) {
        return NUMBERS.contains(types.get(index));
    }

    boolean next() throws SQLException {
        return result.next();
    }

    /** Empty for NULL. */
    Optional<String> text(int index) throws SQLException {
        int column = index + 1;
        String text = result.getString(column);
        if (text == null) {
            return Optional.empty();
        }
        if (types.get(index) == Types.TIMESTAMP) {
            // The driver's own text has been through this machine's time zone.
            return Optional.of(DateTimeFormatter.ISO_LOCAL_DATE_TIME
                    .format(result.getObject(column, LocalDateTime.class))
                    .replace('T', ' '));
        }
        return Optional.of(
                BYTES.contains(types.get(index)) ? "0x" + HexFormat.of().formatHex(result.getBytes(column)) : text);
    }
}
