package io.squire.common.index;

import com.google.common.collect.ImmutableList;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A column, with the structs that lead to it. */
public record FieldPath(List<TField> fields) {
    private static final Pattern PLAIN = Pattern.compile("[\\p{L}\\p{Nd}_]+");

    public FieldPath {
        fields = List.copyOf(fields);
    }

    /** All columns at a path, ignoring case. Several mean that the path is ambiguous. */
    public static List<FieldPath> matching(List<TField> schema, List<String> names) {
        List<FieldPath> found = new ArrayList<>();
        if (!names.isEmpty()) {
            match(schema, List.of(), names, found);
        }
        return found;
    }

    private static void match(List<TField> level, List<TField> parents, List<String> names, List<FieldPath> found) {
        for (TField field : level) {
            if (!field.getName().equalsIgnoreCase(names.get(parents.size()))) {
                continue;
            }
            List<TField> path = new ArrayList<>(parents);
            path.add(field);
            if (path.size() == names.size()) {
                found.add(new FieldPath(path));
            } else if (field.getKind() == TTypeKind.STRUCT && field.isSetChildren()) {
                match(field.getChildren(), path, names, found);
            }
        }
    }

    /** Also finds the element of a list, by which Lance may record an index on the list. */
    public static Optional<FieldPath> byId(List<TField> schema, int id) {
        return all(schema).stream()
                .filter(path -> path.leaf().getId() == id
                        || (path.leaf().getKind() != TTypeKind.STRUCT && holds(path.leaf(), id)))
                .findFirst();
    }

    /** Every column and struct member, parents first. */
    public static List<FieldPath> all(List<TField> schema) {
        List<FieldPath> paths = new ArrayList<>();
        collect(schema, List.of(), paths);
        return paths;
    }

    public TField leaf() {
        return fields.get(fields.size() - 1);
    }

    public List<String> names() {
        return fields.stream().map(TField::getName).toList();
    }

    /** The stored names joined by dots; a name with anything but letters, digits and {@code _} is backticked. */
    public String dotted() {
        return names().stream()
                .map(name -> PLAIN.matcher(name).matches() ? name : "`" + name.replace("`", "``") + "`")
                .collect(Collectors.joining("."));
    }

    private static boolean holds(TField field, int id) {
        return field.isSetChildren()
                && field.getChildren().stream().anyMatch(child -> child.getId() == id || holds(child, id));
    }

    private static void collect(List<TField> level, List<TField> parents, List<FieldPath> paths) {
        for (TField field : level) {
            List<TField> path =
                    ImmutableList.<TField>builder().addAll(parents).add(field).build();
            paths.add(new FieldPath(path));
            if (field.getKind() == TTypeKind.STRUCT && field.isSetChildren()) {
                collect(field.getChildren(), path, paths);
            }
        }
    }
}
