package io.squire.fe.result;

/**
 * What a write has done.
 *
 * @param version one that holds it; zero if it is no change of a table's content
 * @param affected as MySQL counts rows, in which a replaced one counts twice
 */
public record Written(long version, long inserted, long updated, long deleted, long affected) {}
