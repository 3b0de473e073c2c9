package io.squire.common.index;

import io.squire.thrift.TSearchSettings;

/** How thoroughly a vector index is searched. Zero stands for Lance's default. */
public record SearchSettings(int nprobes, int refineFactor, int ef) {
    public static SearchSettings of(TSearchSettings wire) {
        return new SearchSettings(wire.getNprobes(), wire.getRefine_factor(), wire.getEf());
    }

    public TSearchSettings toWire() {
        TSearchSettings wire = new TSearchSettings().setNprobes(nprobes);
        if (refineFactor > 0) {
            wire.setRefine_factor(refineFactor);
        }
        return ef > 0 ? wire.setEf(ef) : wire;
    }

    /** As the options of a search spell them. */
    @Override
    public String toString() {
        return "nprobes=" + nprobes + (refineFactor > 0 ? ", refine_factor=" + refineFactor : "")
                + (ef > 0 ? ", ef=" + ef : "");
    }
}
