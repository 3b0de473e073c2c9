namespace java io.squire.thrift

include "Metadata.thrift"
include "Mutation.thrift"

// An index's new segments, and the UUIDs of those that stay beside them.
struct TIndexSwap {
  1: required string name
  2: required list<Mutation.TIndexSegment> segments
  3: required list<string> kept_segments
}

// Becomes one version.
struct TTableChange {
  1: required list<Mutation.TRewrite> rewrites
  2: required list<TIndexSwap> indexes
}

// Removing again what is already gone does no harm, so it may be repeated.
struct TVacuum {
  // A version goes only if it had stopped being the latest by then,
  1: required i64 superseded_by_ms
  // is below this,
  2: required i64 before_version
  // and is none of these.
  3: required list<i64> open_versions
  // Its other datasets may be shallow clones of this one.
  4: required Metadata.TLocation warehouse
  6: optional bool dry_run
  // Stop once no new query can open the expired versions, so that open_versions can be gathered again.
  7: optional bool pause_before_files
  // Go on after such a pause.
  8: optional bool files_only
}

union TTableStep {
  // Takes so many fragment ids, by a commit that changes nothing else.
  1: i32 reserve
  2: Mutation.TRewrite rewrite
  3: TTableChange commit
  4: TVacuum vacuum
}

// Runs in a worker. Its answer proves what that of lance_index_mutate does.
struct TTableRequest {
  1: required string invocation_id
  2: required i64 be_process_epoch
  3: required i64 deadline_ms
  4: required Metadata.TLocation dataset
  5: required Metadata.TVersionStamp admitted
  6: required TTableStep step
  // Commit nothing that would make another program's running write fail.
  7: optional bool yield_to_writers
}
