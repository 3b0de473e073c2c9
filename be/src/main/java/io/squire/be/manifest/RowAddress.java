package io.squire.be.manifest;

/** A row's address has the id of its fragment in the upper half, and its offset within that fragment in the lower. */
public final class RowAddress {
    private RowAddress() {}

    public static long of(int fragment, int offset) {
        return (long) fragment << Integer.SIZE | Integer.toUnsignedLong(offset);
    }

    public static int fragment(long address) {
        return (int) (address >>> Integer.SIZE);
    }

    public static int offset(long address) {
        return (int) address;
    }
}
