namespace java io.squire.thrift

include "Status.thrift"
include "Metadata.thrift"

enum TLanceIndexMutationType {
  CREATE = 1,
  REPLACE = 2,
  DROP = 3
}

enum TLanceIndexWorkerPhase {
  PRE_INVOCATION_REJECTED = 1,
  NATIVE_RETURN = 2,
  INDETERMINATE_AFTER_LAUNCH = 3
}

// Index files that are written but not committed. The frontend carries this from stage to commit.
struct TIndexSegment {
  1: required string uuid
  2: required list<i32> field_ids
  3: required list<i32> fragment_ids
  4: required i64 dataset_version
  5: required i32 index_version
  6: optional binary index_details
  // Lance Java's IndexType name.
  7: optional string lance_index_type
  // Size by path under the segment's directory; the commit checks that each is still there.
  8: optional map<string, i64> files
  // As in TSegmentHealth.
  9: optional string format
  // Rows of its fragments that a vector index does not hold, since their vectors are not usable.
  10: optional i64 left_out_rows
  // Rows whose values were indexed. The entries of its other rows come from the segments that it replaces. Unset: all.
  11: optional i64 read_rows
}

// Some fragments whose live rows become one.
struct TRewrite {
  // Names the new data file, which the frontend has journalled.
  1: required string uuid
  // In ascending order.
  2: required list<i32> fragment_ids
  3: required i32 new_fragment_id
  // Once it is written and proven: its entry for the manifest, which the frontend carries unread.
  4: optional binary fragment
  // The version whose values it holds, if that is later than the admitted one.
  5: optional i64 values_version
}

// The admitted version as it will be after some rewrites, with only these fragments.
struct TDraft {
  1: required list<TRewrite> rewrites
  2: required list<i32> fragment_ids
}

struct TRemoval {
  1: required string path
  2: required i64 bytes
}

struct TVacuumReport {
  // By the columns of VACUUM's result.
  1: required map<string, i64> counts
  // For a dry run, up to a limit.
  2: optional list<TRemoval> removals
  // A sentence for each thing that had to stay, with the reason.
  3: optional list<string> left_alone
  // Versions wait for a further call with files_only.
  4: optional bool paused
  // The numbers of the first and the last version that go.
  5: optional i64 oldest_version
  6: optional i64 newest_version
}

// Ids 1 to 15 are Apache Doris's.
struct TLanceIndexMutationRequest {
  1: required string invocation_id
  2: required i64 be_process_epoch
  3: required i64 deadline_ms
  4: required TLanceIndexMutationType mutation_type
  // Normalised.
  5: required string index_name
  // Stored spelling, dotted if nested; empty for DROP. The contract's field id is what identifies the column.
  6: required string column_name
  7: required string index_type
  8: optional string properties_json
  9: optional bool if_not_exists
  10: optional bool if_exists
  11: required string dataset_uri
  12: required i64 admitted_dataset_version
  13: optional string schema_contract_json
  // Holds secrets; never logged.
  14: optional map<string, string> storage_options
  15: optional string index_display_name
  // Commit these instead of building.
  16: optional list<TIndexSegment> staged_segments
  // With field 12, the identity of the dataset.
  17: optional i64 admitted_timestamp_nanos
  // Build under this UUID, which the frontend has journalled. Unset: the backend picks one.
  18: optional string segment_uuid
  // For the backend's log.
  19: optional i64 job_id
  // For a replace with staged segments: the UUIDs of the index's segments that stay beside them.
  20: optional list<string> kept_segments
  // Only for staging: build on this in place of the admitted version.
  21: optional TDraft draft
}

// A status other than OK, and lance_error_code 8, each prove that nothing was or can be committed.
// OK with code 0 proves the commit. Nothing else proves anything.
// Any answer but a refused repeat of an invocation id also proves that its worker has ended.
struct TLanceIndexMutationResult {
  1: required Status.TStatus status
  2: optional i32 lance_error_code
  3: optional string message
  4: optional TLanceIndexWorkerPhase worker_phase
  5: optional string invocation_id
  6: optional i64 be_process_epoch
  7: optional i64 observed_latest_version
  8: optional i64 committed_version
  // What the steps of a table job give.
  9: optional i32 first_fragment_id
  10: optional TRewrite rewrite
  11: optional TVacuumReport vacuum
  // Why a reservation was not made, as a clause: it is for another program's sake, and no fault.
  12: optional string yielded
  // Why Lance 7 cannot rewrite these fragments, however often it tries, as a clause.
  13: optional string left_alone
}

// What the segments of one vector index share. Little-endian float32; the frontend carries it unread.
struct TVectorTraining {
  1: required binary centroids
  2: optional binary codebook
}

struct TNeighbour {
  1: required i64 row_id
  2: required double distance
  3: required bool equals_query
}

// The rows of some fragments that are nearest to each of the queries for tuning. The frontend carries it unread.
struct TNeighbours {
  1: required list<i32> fragment_ids
  // Each backend draws the queries by itself, and a table of them can change meanwhile.
  2: required i64 queries_hash
  3: required list<list<TNeighbour>> by_query
}

struct TLanceIndexStageRequest {
  // What to build. Its invocation_id names this task alone; the later commit has another.
  1: required TLanceIndexMutationRequest mutation
  // Cover exactly these fragments of the admitted version. Unset: all of them.
  2: optional list<i32> fragment_ids
  // Use this instead of training.
  3: optional TVectorTraining training
  // Train on the whole table and return that, writing nothing. The mutation then has no segment_uuid.
  4: optional bool train_only
  // Use the training in the files of this committed segment.
  5: optional string training_segment
  // Build nothing, but find the cheapest search settings that reach this recall@10 in the mutation's staged segments.
  6: optional double target_recall
  // With train_only: only this share of the centroids, or if training holds those, of the codebook.
  // The shares of either, one after another, are the whole.
  7: optional Metadata.TShare training_share
  // With fragment_ids: also look for the neighbours that tuning will need.
  8: optional bool with_neighbours
  // With target_recall: what such requests found. Other fragments are read.
  9: optional list<TNeighbours> neighbours
  // Committed segments that this one replaces, and whose entries it may reuse.
  10: optional list<string> replaced_segments
}

// Any answer proves that the worker has ended.
struct TLanceIndexStageResult {
  1: required Status.TStatus status
  2: optional list<TIndexSegment> segments
  // The latest version of the admitted dataset when staging ended. Settling reads history from here.
  3: optional Metadata.TVersionStamp latest
  // For train_only.
  4: optional TVectorTraining training
  // For target_recall: what was measured, and with what. Below the target, it is the most that the index gives.
  5: optional double recall
  6: optional Metadata.TSearchSettings settings
  // A compaction has taken away fragments of the admitted version, so a commit would be refused.
  7: optional bool overtaken
  8: optional TNeighbours neighbours
  // With a failure: the table has too few usable vectors to train on.
  9: optional bool too_few_vectors
}

// Kills the invocation's worker, and makes sure that the invocation never starts if it has not arrived yet.
struct TLanceIndexTerminateRequest {
  1: required string invocation_id
  2: required i64 be_process_epoch
  // The invocation's own deadline, after which the backend may forget it.
  3: required i64 deadline_ms
}

enum TTerminationProof {
  CHILD_REAPED = 1,
  BE_PROCESS_EPOCH_GONE = 2,
  NEVER_LAUNCHED = 3,
  WORKER_REPLIED = 4
}

struct TLanceIndexTerminateResult {
  1: required Status.TStatus status
  2: optional TTerminationProof proof
}

struct TLanceIndexSettleRequest {
  1: required string invocation_id
  2: required i64 deadline_ms
  3: required Metadata.TLocation dataset
  // A version that existed before the invocation was sent.
  4: required Metadata.TVersionStamp base
}

enum TVerdict {
  UNKNOWN = 0,
  COMMITTED = 1,
  NOT_COMMITTED = 2
}

struct TLanceIndexSettleResult {
  1: required Status.TStatus status
  2: optional TVerdict verdict
  // The version of the commit or of the seal.
  3: optional i64 version
  // The evidence, or what is missing.
  4: optional string message
}

// Deletes the files of segments that were never committed. A UUID that the dataset refers to is left alone.
struct TLanceIndexDiscardRequest {
  1: required Metadata.TLocation dataset
  2: required list<string> segment_uuids
  3: required i64 deadline_ms
  // A version from before the segments were built. Older ones are not read.
  4: optional i64 since_version
}

struct TLanceIndexDiscardResult {
  1: required Status.TStatus status
  // Bytes deleted, by UUID. A UUID without files is absent.
  2: optional map<string, i64> removed_bytes
}
