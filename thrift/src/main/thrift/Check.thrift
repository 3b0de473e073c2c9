namespace java io.squire.thrift

include "Status.thrift"
include "Metadata.thrift"

// Compares an index of the latest version with a scan, in a worker. It writes nothing.
struct TIndexCheckRequest {
  // For lance_index_terminate.
  1: required string invocation_id
  2: required i64 deadline_ms
  3: required Metadata.TLocation dataset
  // In its stored spelling.
  4: required string index_name
  // What searches without options use.
  5: optional Metadata.TSearchSettings settings
}

enum TIndexVerdict {
  // Lance would not use it, or Squire cannot form queries for it.
  UNCHECKED = 0,
  OK = 1,
  DAMAGED = 2
}

struct TIndexCheckResult {
  1: required Status.TStatus status
  2: optional TIndexVerdict verdict
  3: optional string detail
  // Recall@10 of a vector index.
  4: optional double recall
}
