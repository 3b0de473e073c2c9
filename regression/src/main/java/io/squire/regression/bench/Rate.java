package io.squire.regression.bench;

/** The speed of the kernel on all cores, and that of a plain FMA loop in the same seconds. */
record Rate(String shape, double gflops, double peakGflops) {}
