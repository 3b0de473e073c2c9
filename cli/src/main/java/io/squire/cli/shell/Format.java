package io.squire.cli.shell;

/** How results are printed. */
public enum Format {
    TABLE,
    TSV,
    CSV,
    JSON
}
