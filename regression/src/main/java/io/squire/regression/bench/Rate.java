package io.squire.regression.bench;

/** The speed of one loop on all cores. */
record Rate(String loop, boolean isPeak, double gflops) {}
