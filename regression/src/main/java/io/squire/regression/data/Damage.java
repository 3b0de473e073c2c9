package io.squire.regression.data;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.primitives.Floats;
import io.squire.be.storage.LocalStorage;
import io.squire.be.storage.Storage;
import io.squire.common.Messages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.Version;
import org.lance.fragment.DataFile;
import org.lance.index.Index;
import org.lance.ipc.Query;
import org.lance.schema.LanceField;

/** Looks for harm to a dataset: files that are referred to but gone, and indexes that change an answer. */
public final class Damage {
    private static final int NEIGHBOURS = 10;

    private final Storage storage;
    private final Set<String> findings = new LinkedHashSet<>();

    private Damage(Storage storage) {
        this.storage = storage;
    }

    /** Empty if the dataset is unharmed. */
    public static List<String> in(Path dataset) {
        return in(new LocalStorage(dataset));
    }

    public static List<String> in(Storage dataset) {
        Damage damage = new Damage(dataset);
        try (Dataset latest = Datasets.open(dataset)) {
            for (Version version : latest.listVersions()) {
                try (Dataset old = latest.checkoutVersion(version.getId())) {
                    damage.checkFiles(old);
                }
            }
            latest.getIndexes().forEach(index -> damage.checkAnswers(latest, index));
        } catch (IOException | RuntimeException e) {
            damage.findings.add("unreadable: " + Messages.of(e));
        }
        return List.copyOf(damage.findings);
    }

    private void checkFiles(Dataset version) throws IOException {
        Set<String> data = Set.copyOf(storage.list("data"));
        for (Fragment fragment : version.getFragments()) {
            for (DataFile file : fragment.metadata().getFiles()) {
                if (!data.contains(file.getPath())) {
                    findings.add("data file " + file.getPath() + " is missing");
                }
            }
        }
        for (Index index : version.getIndexes()) {
            if (storage.list("_indices/" + index.uuid()).isEmpty()) {
                findings.add("index " + index.name() + " has no files under " + index.uuid());
            }
        }
    }

    private void checkAnswers(Dataset latest, Index index) {
        Optional<String> column = latest.getLanceSchema().fields().stream()
                .filter(field -> index.fields().contains(field.getId()))
                .map(LanceField::getName)
                .findFirst();
        if (column.isEmpty()) {
            findings.add("index " + index.name() + " is on no top-level column");
            return;
        }
        List<Object> values = Scans.column(latest, column.get());
        if (values.isEmpty()) {
            return;
        }
        for (Object probe : List.of(values.get(0), values.get(values.size() / 2), values.get(values.size() - 1))) {
            if (probe instanceof List<?> vector) {
                checkSearch(
                        latest,
                        column.get(),
                        Floats.toArray(vector.stream().map(Float.class::cast).toList()),
                        values.size());
            } else {
                String literal = probe instanceof Number
                        ? probe.toString()
                        : "'" + probe.toString().replace("'", "''") + "'";
                checkFilter(latest, "`" + column.get() + "` = " + literal);
                checkFilter(latest, "`" + column.get() + "` < " + literal);
            }
        }
    }

    private void checkFilter(Dataset latest, String filter) {
        compare(filter, Scans.filter(latest, filter, true), Scans.filter(latest, filter, false));
    }

    /** With every partition probed and every row refined, an index must find the true neighbours. */
    private void checkSearch(Dataset latest, String column, float[] vector, int rows) {
        Query.Builder query =
                new Query.Builder().setColumn(column).setKey(vector).setK(NEIGHBOURS);
        Scans.Result exact = Scans.nearest(latest, query.setUseIndex(false));
        Scans.Result indexed =
                Scans.nearest(latest, query.setUseIndex(true).setNprobes(rows).setRefineFactor(rows / NEIGHBOURS + 1));
        compare("a search of " + column, indexed, exact);
    }

    private void compare(String question, Scans.Result indexed, Scans.Result scanned) {
        if (!ImmutableMultiset.copyOf(indexed.values()).equals(ImmutableMultiset.copyOf(scanned.values()))) {
            findings.add("the index changes the answer to %s: %d rows, against %d by scan"
                    .formatted(
                            question, indexed.values().size(), scanned.values().size()));
        }
    }
}
