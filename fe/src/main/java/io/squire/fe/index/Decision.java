package io.squire.fe.index;

import io.squire.common.index.FieldPath;
import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.InvalidIndexException;
import io.squire.common.index.VectorSizing;
import io.squire.fe.state.Built;
import io.squire.fe.state.IndexPlan;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TDraft;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TLanceIndexMutationType;
import java.util.List;
import java.util.Optional;

/** What a plan comes to on one version of its dataset. */
public sealed interface Decision {
    /** The IF condition holds. */
    record NoOp() implements Decision {}

    /**
     * The dataset is to change.
     *
     * @param storedName the existing index's spelling, or else the typed one
     * @param build absent for a drop
     * @param draft what {@code admitted} describes, if that is no version yet
     */
    record Mutate(
            IndexPlan plan,
            TDescribeResult admitted,
            TLanceIndexMutationType type,
            String storedName,
            Optional<Build> build,
            Optional<TDraft> draft)
            implements Decision {
        Mutate(
                IndexPlan plan,
                TDescribeResult admitted,
                TLanceIndexMutationType type,
                String storedName,
                Optional<Build> build) {
            this(plan, admitted, type, storedName, build, Optional.empty());
        }

        Mutate with(Build other) {
            return new Mutate(plan, admitted, type, storedName, Optional.of(other), draft);
        }
    }

    /**
     * An index to build.
     *
     * @param spec with every default chosen
     * @param extension absent if it is built whole
     * @param reason why it is built whole, as a clause with its comma; or empty
     * @param fallback what to build if the table has too few usable vectors to train on
     */
    record Build(
            FieldPath column,
            IndexSpec spec,
            IndexPlan.Definition definition,
            Optional<Extension> extension,
            String reason,
            Optional<Trained> fallback) {
        public static Build whole(
                FieldPath column, IndexPlan.Definition definition, TDescribeResult table, String reason) {
            return whole(column, definition, table, reason, Optional.empty());
        }

        static Build whole(
                FieldPath column,
                IndexPlan.Definition definition,
                TDescribeResult table,
                String reason,
                Optional<Trained> fallback) {
            IndexKind kind = definition.spec().kind();
            if (table.isStable_row_ids() && kind.rowIds() == IndexKind.RowIds.ADDRESSES) {
                throw new InvalidIndexException(kind
                        + " would make Lance 7 lose rows of this table, which has stable row ids; use BTREE or BITMAP");
            }
            if (table.isOldest_file_format() && kind.isInexact()) {
                throw new InvalidIndexException(
                        kind
                                + " would make LanceDB fail to count the rows of this table, which is in the legacy file format; use BTREE or BITMAP");
            }
            long rows = table.getRow_count();
            Double target = definition.policy().targetRecall();
            IndexSpec spec = target == null
                    ? definition.spec().resolve(column, rows)
                    : definition.spec().resolveFor(target, column, rows);
            if (kind.isVector() && fallback.isEmpty()) {
                VectorSizing.checkEnoughVectors(spec, rows);
            }
            return new Build(column, spec, definition, Optional.empty(), reason, fallback);
        }

        Build with(Trained earlier) {
            return new Build(
                    column,
                    earlier.spec(),
                    definition,
                    Optional.empty(),
                    ", with its earlier training, since too few vectors are left for a new one",
                    Optional.empty());
        }
    }

    /**
     * A vector index as it was trained.
     *
     * @param segment whose files hold the training
     */
    record Trained(IndexSpec spec, String segment) {}

    /**
     * The part of an index that is built anew, while the rest stays.
     *
     * @param kept the UUIDs of the segments that stay
     * @param replaced those of the segments that go, as far as their entries are right and may be reused
     * @param training the segment whose training a vector index shares
     * @param earlier what Squire last committed
     */
    record Extension(
            List<TFragmentEntry> fragments,
            List<String> kept,
            List<String> replaced,
            Optional<String> training,
            Built earlier) {}
}
