package io.squire.fe.sql;

import io.squire.fe.state.Privilege;
import io.squire.thrift.TAlteration;
import io.squire.thrift.TCreateMode;
import io.squire.thrift.TRefChange;
import io.squire.thrift.TVersionSelector;
import java.io.InputStream;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;

/** A change of a table's rows or columns, or of which tables there are. SQL and LanceDB's routes both become one. */
public sealed interface Write {

    /** How a statement or an audit line names it. */
    String verb();

    /** Those that it needs on its table or database. A query in it also needs SELECT on what that reads. */
    default Set<Privilege> privileges() {
        return Set.of(Privilege.LOAD);
    }

    /** Where new rows come from. */
    sealed interface Rows {}

    record Values(List<List<Expression>> rows) implements Rows {}

    record Selected(Query query) implements Rows {}

    /** An Arrow IPC stream, which is read once. */
    record Streamed(InputStream arrow) implements Rows {}

    /** ALTER_PRIV alone must not come to allow a write. */
    sealed interface OfColumns extends Write {
        @Override
        default Set<Privilege> privileges() {
            return EnumSet.of(Privilege.ALTER, Privilege.LOAD);
        }

        @Override
        default String verb() {
            return "ALTER COLUMNS OF";
        }
    }

    /** It changes which tables or databases there are. */
    sealed interface OfListing extends Write {}

    /** Its name is that of a database. */
    sealed interface OfDatabase extends OfListing {}

    /** Without columns, it takes those of the rows. */
    record CreateTable(TCreateMode mode, List<Field> columns, List<String> primaryKey, Optional<Rows> rows)
            implements OfListing {
        @Override
        public String verb() {
            return mode == TCreateMode.OVERWRITE ? "CREATE OR REPLACE TABLE" : "CREATE TABLE";
        }

        @Override
        public Set<Privilege> privileges() {
            Set<Privilege> needed = EnumSet.of(Privilege.CREATE);
            if (mode == TCreateMode.OVERWRITE) {
                needed.add(Privilege.DROP);
            }
            return needed;
        }
    }

    /** Without columns, its rows are for all of them in their order, or for those that a stream names. */
    record Insert(List<String> columns, Rows rows, Insert.Mode mode) implements Write {
        /** What becomes of the table's rows: REPLACE and IGNORE go by the primary key. */
        public enum Mode {
            APPEND,
            OVERWRITE,
            REPLACE,
            IGNORE
        }

        @Override
        public String verb() {
            return mode == Mode.REPLACE ? "REPLACE INTO" : mode == Mode.OVERWRITE ? "INSERT OVERWRITE" : "INSERT INTO";
        }
    }

    /**
     * Each condition says which rows a clause applies to, and is empty if the clause is not wanted.
     *
     * @param update may name the columns of {@code source} and {@code target}
     */
    record Merge(
            List<String> key, Optional<Expression> update, boolean insert, Optional<Expression> delete, Streamed rows)
            implements Write {
        @Override
        public String verb() {
            return "MERGE INTO";
        }
    }

    record Update(List<Query.Value> assignments, Selection rows) implements Write {
        @Override
        public String verb() {
            return "UPDATE";
        }
    }

    record Delete(Selection rows) implements Write {
        @Override
        public String verb() {
            return "DELETE FROM";
        }
    }

    record AddColumns(List<NewColumn> columns) implements OfColumns {}

    /** Unless it is declared, it has the type of its value. */
    record NewColumn(String name, Optional<Field> declared, Expression value) {}

    record AlterColumns(List<TAlteration> alterations) implements OfColumns {}

    record DropColumns(List<Name> columns) implements OfColumns {}

    /** Version zero is the latest. */
    record Restore(long version) implements Write {
        @Override
        public String verb() {
            return "RESTORE VERSION " + version + " OF";
        }
    }

    record Reference(boolean branch, TRefChange change) implements Write {
        @Override
        public String verb() {
            return change.getAction() + (branch ? " BRANCH " : " TAG ") + change.getName() + " OF";
        }
    }

    record DropTable(boolean ifExists) implements OfListing {
        @Override
        public String verb() {
            return "DROP TABLE";
        }

        @Override
        public Set<Privilege> privileges() {
            return Set.of(Privilege.DROP);
        }
    }

    /** It also needs CREATE on the new name, under which others may read the rows. */
    record RenameTable(Name to) implements OfListing {
        @Override
        public String verb() {
            return "RENAME TO " + to + " TABLE";
        }

        @Override
        public Set<Privilege> privileges() {
            return EnumSet.of(Privilege.DROP, Privilege.SELECT);
        }
    }

    /** A shallow clone. It also needs SELECT on the source. */
    record CloneTable(Name source, TVersionSelector version) implements OfListing {
        @Override
        public String verb() {
            return "CLONE " + source + " AS";
        }

        @Override
        public Set<Privilege> privileges() {
            return Set.of(Privilege.CREATE);
        }
    }

    record CreateDatabase(boolean ifNotExists) implements OfDatabase {
        @Override
        public String verb() {
            return "CREATE DATABASE";
        }

        @Override
        public Set<Privilege> privileges() {
            return Set.of(Privilege.CREATE);
        }
    }

    record DropDatabase(boolean ifExists) implements OfDatabase {
        @Override
        public String verb() {
            return "DROP DATABASE";
        }

        @Override
        public Set<Privilege> privileges() {
            return Set.of(Privilege.DROP);
        }
    }
}
