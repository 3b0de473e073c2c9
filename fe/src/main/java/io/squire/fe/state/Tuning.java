package io.squire.fe.state;

import io.squire.common.index.SearchSettings;

/** The search settings that were found for a target, and the recall@10 that they gave. */
public record Tuning(double target, SearchSettings settings, double recall) {}
