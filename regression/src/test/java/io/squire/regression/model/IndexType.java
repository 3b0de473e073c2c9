package io.squire.regression.model;

import java.util.Optional;

/** The index types, with the column of the model that suits each, and its name in LanceDB if that can build it. */
enum IndexType {
    BTREE("x", "btree"),
    BITMAP("x", "bitmap"),
    ZONEMAP("x", ""),
    BLOOM_FILTER("x", ""),
    NGRAM("s", ""),
    FM("s", "fm"),
    LABEL_LIST("tags", "labelList"),
    INVERTED("body", "fts"),
    INVERTED_WITH_POSITIONS("body", "fts"),
    IVF_FLAT("v", "ivfFlat"),
    IVF_SQ("v", ""),
    IVF_PQ("v", "ivfPq"),
    IVF_RQ("v", "ivfRq"),
    IVF_HNSW_SQ("v", "hnswSq"),
    IVF_HNSW_PQ("v", "hnswPq");

    final String column;
    private final String inLanceDb;

    IndexType(String column, String inLanceDb) {
        this.column = column;
        this.inLanceDb = inLanceDb;
    }

    Optional<String> inLanceDb() {
        return Optional.of(inLanceDb).filter(name -> !name.isEmpty());
    }

    boolean squireBuilds() {
        return this != FM;
    }

    /** Squire refuses the others there. */
    boolean suitsStableRowIds() {
        return this != ZONEMAP && this != BLOOM_FILTER;
    }

    boolean suitsOldestFormat() {
        return suitsStableRowIds() && this != NGRAM;
    }

    boolean isGraph() {
        return this == IVF_HNSW_SQ || this == IVF_HNSW_PQ;
    }
}
