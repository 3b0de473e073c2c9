package io.squire.be.write;

import static java.util.Objects.requireNonNull;

import io.squire.thrift.TWriteResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a group of writes does on one version, as if they ran one after another. Its answers hold only once the next version
 * is committed, or without one, if the base is the latest.
 *
 * @param answers none for a write that must wait for the next group
 * @param applied the writes that the next version holds
 */
record GroupPlan(Optional<NextVersion> next, Map<Write, TWriteResult> answers, List<Write> applied) {

    /** It throws only what concerns the group as a whole. */
    static GroupPlan of(
            List<Write> group, Optional<StoredRows> stored, WriteInputs inputs, DataFiles files, RequestLog log)
            throws IOException {
        Map<Write, TWriteResult> answers = new HashMap<>();
        List<Write> applied = new ArrayList<>();
        Set<String> keys = new HashSet<>();
        Optional<PendingRows> pending = stored.map(rows -> new PendingRows(rows, inputs.allocator()));
        Optional<NextVersion> next = Optional.empty();
        for (Write write : group) {
            Optional<TWriteResult> earlier = write.idempotencyKey().flatMap(log::find);
            if (earlier.isPresent()) {
                answers.put(write, earlier.get());
                continue;
            }
            if (!write.idempotencyKey().map(keys::add).orElse(true)) {
                continue;
            }
            try {
                inputs.checkDeadline(write);
                Optional<TWriteResult> result;
                if (write.changesOnlyRows()) {
                    result = new RowChanges(pending.orElseThrow(Results::noTable), inputs).apply(write);
                } else {
                    TableChanges.Planned planned = whole(write, stored, inputs, files);
                    next = planned.next();
                    result = Optional.of(planned.result());
                }
                result.ifPresent(answer -> {
                    answers.put(write, answer);
                    applied.add(write);
                });
            } catch (IOException | RuntimeException e) {
                answers.put(write, Results.refused(e, write.table().options()));
            }
        }
        if (pending.filter(PendingRows::isChanged).isPresent()) {
            next = Optional.of(pending.get().stage(files));
        }
        long version = next.map(NextVersion::number)
                .or(() -> stored.map(rows -> rows.version().number()))
                .orElse(0L);
        for (Write write : applied) {
            TWriteResult result = requireNonNull(answers.get(write)).setVersion(version);
            next.ifPresent(made ->
                    write.idempotencyKey().ifPresent(key -> RequestLog.record(key, result, made.transaction())));
        }
        return new GroupPlan(next, answers, applied);
    }

    /** Such a write is alone in its group. */
    private static TableChanges.Planned whole(
            Write write, Optional<StoredRows> stored, WriteInputs inputs, DataFiles files) throws IOException {
        TableChanges changes = new TableChanges(inputs, files);
        if (write.change().isSetCreate_table()) {
            return changes.create(write, stored.map(StoredRows::version));
        }
        TableVersion base = stored.orElseThrow(Results::noTable).version();
        if (write.change().isSetInsert_rows()) {
            return changes.overwrite(write, NextVersion.after(base, base));
        }
        return write.change().isSetRestore_version()
                ? changes.restore(write, base)
                : new TableChanges.Planned(
                        Optional.of(new ColumnChanges(inputs, files, stored.get()).plan(write)), Results.done());
    }
}
