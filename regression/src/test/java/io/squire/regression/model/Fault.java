package io.squire.regression.model;

/**
 * A wrong answer, or a step that failed.
 *
 * @param family of the question, or {@link #WRITE}
 * @param question its place among those after the step, or -1
 */
record Fault(Side side, int step, int question, String family, String kind, String detail) {
    static final String WRITE = "write";

    enum Side {
        SQUIRE("Squire is wrong"),
        HARMED("LanceDB is wrong only after Squire's work"),
        LANCEDB("LanceDB is wrong without Squire");

        final String heading;

        Side(String heading) {
            this.heading = heading;
        }
    }

    Fault blaming(Side other) {
        return new Fault(other, step, question, family, kind, detail);
    }

    /** Two builds of a vector index differ by chance, so there the same kind of fault at any step is the same. */
    boolean recursAs(Fault other) {
        return family.equals(other.family)
                && (family.equals("vector")
                        ? kind.equals(other.kind)
                        : step == other.step && question == other.question);
    }

    String group() {
        return family + ": " + kind;
    }
}
