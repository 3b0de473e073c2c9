package io.squire.be.write;

import io.squire.be.error.BackendException;
import io.squire.be.lance.Datasets;
import io.squire.be.lance.Snapshot;
import io.squire.be.manifest.Manifest;
import io.squire.be.manifest.Refs;
import io.squire.be.manifest.Versions;
import io.squire.be.storage.Storage;
import io.squire.thrift.TBranchEntry;
import io.squire.thrift.TRefAction;
import io.squire.thrift.TRefChange;
import io.squire.thrift.TStatusCode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.lance.Ref;

/** Changes tags and branches and makes clones, through Lance, which owns the format of those. */
final class References {
    private static final String PART = "(?!\\.)[\\p{L}\\p{Nd}_.-]{1,200}(?<!\\.)(?<!\\.lock)";

    private final BufferAllocator allocator;

    References(BufferAllocator allocator) {
        this.allocator = allocator;
    }

    /** Under its dataset. */
    static String directory(String branch) {
        requireName(branch, "branch", PART + "(/" + PART + "){0,7}");
        return "tree/" + branch;
    }

    /** Checks a change of a tag, and returns what makes it. */
    Step tag(Write write) throws IOException {
        TRefChange change = write.change().getTag();
        String name = change.getName();
        requireName(name, "tag", PART);
        require(
                "Tag",
                change,
                Refs.allTags(write.table()).stream()
                        .anyMatch(tag -> tag.getName().equals(name)));
        Optional<Ref> target =
                change.getAction() == TRefAction.DELETE ? Optional.empty() : Optional.of(target(write, change));
        return () -> {
            try (Dataset table = open(write.table())) {
                switch (change.getAction()) {
                    case CREATE -> table.tags().create(name, target.orElseThrow());
                    case MOVE -> table.tags().update(name, target.orElseThrow());
                    case DELETE -> table.tags().delete(name);
                }
            }
            write.table().flush("_refs");
        };
    }

    Step branch(Write write) throws IOException {
        TRefChange change = write.change().getBranch();
        String name = change.getName();
        String directory = directory(name);
        List<TBranchEntry> branches = Refs.allBranches(write.table());
        require(
                "Branch",
                change,
                name.equals("main")
                        || branches.stream().anyMatch(branch -> branch.getName().equals(name)));
        if (change.getAction() == TRefAction.CREATE) {
            Ref target = target(write, change);
            return () -> {
                try (Dataset table = open(write.table())) {
                    Map<String, String> options = write.table().options();
                    // Lance takes an empty map for a missing one.
                    (options.isEmpty() ? table.createBranch(name, target) : table.createBranch(name, target, options))
                            .close();
                }
                write.table().flush(directory);
                write.table().flush("_refs");
            };
        }
        if (name.equals("main")
                || branches.stream().anyMatch(branch -> name.equals(branch.getParent_branch()))
                || Refs.allTags(write.table()).stream().anyMatch(tag -> name.equals(tag.getBranch()))) {
            throw BackendException.invalid(
                    "The main branch cannot be deleted, nor one that has a tag or another branch; delete those first");
        }
        return () -> {
            try (Dataset table = open(write.table())) {
                table.branches().delete(name);
            }
            write.table().flush("_refs");
        };
    }

    /** @param source has the tag or version that the write names */
    Step copy(Write write, Storage source, Datasets datasets) throws IOException {
        Manifest version;
        Storage line;
        try (Snapshot snapshot =
                datasets.open(source, write.change().getClone_table().getVersion())) {
            version = snapshot.manifest();
            line = snapshot.storage();
        }
        requireKnown(version);
        if (!line.uri().equals(source.uri())) {
            throw BackendException.invalid(
                    "Only a version of the main branch can be cloned; copy a branch with CREATE TABLE ... AS SELECT");
        }
        return () -> {
            try (Dataset table = open(source)) {
                table.shallowClone(
                                write.table().lanceUri(),
                                Ref.ofMain(version.stamp().getVersion()),
                                source.options())
                        .close();
            }
            write.table().flush("");
        };
    }

    private static Ref target(Write write, TRefChange change) throws IOException {
        Versions versions = new Versions(write.line());
        long number = change.isSetVersion() ? change.getVersion() : versions.latestNumber();
        requireKnown(versions.read(number)
                .orElseThrow(() -> BackendException.notFound(
                        "The table or branch has no version " + number + "; list its versions")));
        return write.branch().map(branch -> Ref.ofBranch(branch, number)).orElseGet(() -> Ref.ofMain(number));
    }

    private static void requireKnown(Manifest version) {
        version.checkReadable();
        if (version.objectionToWriting().isPresent()) {
            throw TableColumns.unwritable("it uses a feature of a later Lance");
        }
    }

    private Dataset open(Storage dataset) {
        return Dataset.open()
                .allocator(allocator)
                .uri(dataset.lanceUri())
                .readOptions(new ReadOptions.Builder()
                        .setStorageOptions(dataset.options())
                        .build())
                .build();
    }

    private static void require(String kind, TRefChange change, boolean exists) {
        if (exists && change.getAction() == TRefAction.CREATE) {
            throw new BackendException(TStatusCode.ALREADY_EXISTS, kind + " '" + change.getName() + "' already exists");
        }
        if (!exists && change.getAction() != TRefAction.CREATE) {
            throw BackendException.notFound(kind + " '" + change.getName() + "' does not exist");
        }
    }

    private static void requireName(String name, String kind, String pattern) {
        if (name.contains("..") || !name.matches(pattern)) {
            throw BackendException.invalid("The name of a " + kind
                    + " has up to 200 letters, digits, _, - and single dots between those; choose another");
        }
    }
}
