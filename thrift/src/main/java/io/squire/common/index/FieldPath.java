package io.squire.common.index;

import com.google.common.collect.ImmutableList;
import io.squire.thrift.TField;
import io.squire.thrift.TTypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A column, with the structs that lead to it. */
public record FieldPath(List<TField> fields) {
    private static final Pattern PLAIN = Pattern.compile("[\\p{L}\\p{Nd}_]+");

    public FieldPath {
        fields = List.copyOf(fields);
    }

    /** All columns at a path, ignoring case. Several mean that the path is ambiguous. */
    public static List<FieldPath> matching(List<TField> schema, List<String> names) {
        return all(schema).stream()
                .filter(path -> path.fields.size() == names.size()
                        && IntStream.range(0, names.size())
                                .allMatch(i -> path.fields.get(i).getName().equalsIgnoreCase(names.get(i))))
                .toList();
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
