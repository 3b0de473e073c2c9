package io.squire.regression.simulation;

/** A defect that the simulation must be able to find. */
enum PlantedBug {
    NONE,
    /** Settling answers "not committed" from the history alone, and writes no seal. */
    NO_SEAL,
    /** A commit whose answer was lost is sent again. */
    SECOND_SEND,
    /** A record is acknowledged before it is durable. */
    EARLY_ACKNOWLEDGEMENT
}
