package io.squire.be.resident;

/** The inner loops of a search. */
interface SearchKernel {
    /** The most rows that are taken at a time. Arrays of codes and sums have so much room beyond their ends. */
    int LANES = 32;

    /** So many codes of four bits share a word. */
    int CODES_A_WORD = 4;

    /**
     * Multiplies each row's codes with a query, modulo 2^16. A word shifted right by 0, 4, 8 and 12 bits meets one weight each; the weights cancel the codes above the one that is meant, so nothing is masked.
     *
     * @param codes word 0 of all rows, then word 1, and so on
     * @param origin is added to every sum
     */
    void products(short[] codes, int rows, short[] weights, short origin, short[] sums);

    /**
     * For each row, its squares - factor * its scale * its sum - margin * its error.
     *
     * @param terms where the rows' {@link Codes#TERMS} begin among the codes
     */
    void estimate(short[] codes, int terms, int rows, short[] sums, float factor, float margin, float[] into);

    /** From a query to the vector at a place. It is rounded differently from call to call. */
    float squaredDistance(float[] query, float[] values, int at);

    float product(float[] query, float[] values, int at);
}
