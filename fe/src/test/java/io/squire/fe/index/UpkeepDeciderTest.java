package io.squire.fe.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.squire.common.index.IndexKind;
import io.squire.common.index.IndexSpec;
import io.squire.common.index.InvalidIndexException;
import io.squire.fe.state.Built;
import io.squire.fe.state.IndexPlan;
import io.squire.fe.state.KeptIndex;
import io.squire.fe.state.Operation;
import io.squire.fe.state.TableName;
import io.squire.fe.state.Verdict;
import io.squire.thrift.TAbsence;
import io.squire.thrift.TDescribeResult;
import io.squire.thrift.TField;
import io.squire.thrift.TFragmentEntry;
import io.squire.thrift.TIndexEntry;
import io.squire.thrift.TIndexExamination;
import io.squire.thrift.TIndexHealth;
import io.squire.thrift.TSegmentHealth;
import io.squire.thrift.TTypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class UpkeepDeciderTest {
    private static final TField COLUMN = new TField(0, "x", true, TTypeKind.BIGINT, "bigint", "int<64>");

    @Test
    void anIndexThatCoversEveryRowIsLeftAlone() {
        assertThat(decide(Operation.BUILD, table(IndexKind.ZONEMAP, 0, 1000), kept(IndexKind.ZONEMAP)))
                .isInstanceOf(Decision.NoOp.class);
    }

    @Test
    void newRowsGetASegmentThatTakesInTheSmallOnes() {
        Decision.Extension extension = build(table(IndexKind.ZONEMAP, 10, 100_000, 80), kept(IndexKind.ZONEMAP))
                .extension()
                .orElseThrow();
        assertThat(extension.kept()).containsExactly("s0");
        assertThat(extension.fragments()).extracting(TFragmentEntry::getId).containsExactly(1, 2);
    }

    @Test
    void aTypeOfOneSegmentIsBuiltWhole() {
        assertThat(build(table(IndexKind.BTREE, 10, 1000), kept(IndexKind.BTREE))
                        .reason())
                .contains("one segment");
    }

    @Test
    void aFlawIsMendedThoughNoRowIsNew() {
        TDescribeResult table = table(IndexKind.ZONEMAP, 0, 1000);
        assertThat(build(table, kept(IndexKind.ZONEMAP).with(new KeptIndex.Reading(1, Verdict.DAMAGED, null)))
                        .reason())
                .contains("check failed");
        table.getHealth().get(0).setFlaw("its files are missing");
        assertThat(build(table, kept(IndexKind.ZONEMAP)).reason()).contains("files are missing");
    }

    @Test
    void onlyAnIndexThatAnOverwriteRemovedComesBack() {
        TDescribeResult table = table(IndexKind.BTREE, 0, 1000).setIndexes(List.of());
        assertThat(build(table.setAbsences(Map.of("i", TAbsence.OVERWRITTEN)), kept(IndexKind.BTREE))
                        .reason())
                .contains("overwrite");
        for (TAbsence why : List.of(TAbsence.DROPPED, TAbsence.UNKNOWN)) {
            assertThatThrownBy(() -> build(table.setAbsences(Map.of("i", why)), kept(IndexKind.BTREE)))
                    .isInstanceOf(InvalidIndexException.class);
        }
    }

    private static Decision.Build build(TDescribeResult table, KeptIndex kept) {
        return ((Decision.Mutate) decide(Operation.BUILD, table, kept)).build().orElseThrow();
    }

    private static Decision decide(Operation operation, TDescribeResult table, KeptIndex kept) {
        return new UpkeepDecider(kept.plan(operation), table, Optional.of(kept)).decide();
    }

    private static KeptIndex kept(IndexKind kind) {
        IndexPlan.Definition definition = new IndexPlan.Definition(List.of("x"), new IndexSpec(kind, Map.of()));
        return new KeptIndex(
                new TableName("c", "d", "t"),
                List.of("/w"),
                "/w/t",
                "i",
                definition,
                1,
                new Built(definition, definition.spec(), "f", 1000, true, null, ""),
                new KeptIndex.Attempts(0, 0, "", 0),
                List.of());
    }

    /** Each segment covers one fragment, and a last fragment has the new rows. */
    private static TDescribeResult table(IndexKind kind, long newRows, long... segments) {
        TIndexHealth health =
                new TIndexHealth("i", new ArrayList<>(), newRows == 0 ? List.of() : List.of(segments.length), newRows);
        TDescribeResult table = new TDescribeResult()
                .setFields(List.of(COLUMN))
                .setHealth(List.of(health))
                .setExamination(new TIndexExamination().setProperties_json("{}"))
                .setIndexes(List.of(new TIndexEntry("i", List.of(0), List.of(), "{}").setIndex_type(kind.name())));
        for (int id = 0; id < segments.length; id++) {
            health.addToSegments(new TSegmentHealth("s" + id, List.of(id), segments[id], "f"));
            table.addToFragments(new TFragmentEntry(id, segments[id]));
        }
        table.addToFragments(new TFragmentEntry(segments.length, newRows));
        return table;
    }
}
