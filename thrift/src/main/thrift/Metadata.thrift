namespace java io.squire.thrift

include "Status.thrift"

// A warehouse or a dataset.
struct TLocation {
  1: required string uri
  // Holds secrets; never logged.
  2: optional map<string, string> storage_options
}

// One version of one dataset. The number alone is not enough, since a dataset can be recreated at its path.
struct TVersionStamp {
  1: required i64 version
  2: required i64 timestamp_nanos
}

// Time travel. With nothing set: the latest version of the main branch.
struct TVersionSelector {
  1: optional i64 version
  // The newest version not after this instant.
  2: optional i64 timestamp_ms
  3: optional string tag
  4: optional string branch
}

struct TTableEntry {
  1: required string name
  2: required string uri
}

struct TNamespaceEntry {
  // Empty for the root.
  1: required list<string> levels
  2: required list<TTableEntry> tables
}

// A table's name in its warehouse.
struct TTableAddress {
  1: required TLocation warehouse
  2: required list<string> levels
  3: required string table
}

struct TListRequest {
  1: required TLocation warehouse
  // Only this namespace; the result is empty if it does not exist. Unset: all of them.
  2: optional list<string> levels
  // With levels: only this table; the result is empty if it does not exist.
  3: optional string table
  // If the result has this token, it comes without namespaces.
  4: optional string known_token
}

struct TListResult {
  1: required Status.TStatus status
  2: optional list<TNamespaceEntry> namespaces
  // A hash of the namespaces.
  3: optional string token
}

enum TTypeKind {
  UNSUPPORTED = 0,
  NULL_TYPE = 1,
  BOOLEAN = 2,
  TINYINT = 3,
  SMALLINT = 4,
  INT = 5,
  BIGINT = 6,
  LARGEINT = 7,
  FLOAT = 8,
  DOUBLE = 9,
  DECIMAL = 10,
  TEXT = 11,
  VARBINARY = 12,
  DATE = 13,
  TIME = 14,
  DATETIME = 15,
  TIMESTAMPTZ = 16,
  JSON = 17,
  ARRAY = 18,
  STRUCT = 19,
  MAP = 20
}

struct TField {
  // Lance's field id; -1 for the element of a fixed-size list, which has none.
  1: required i32 id
  2: required string name
  3: required bool nullable
  4: required TTypeKind kind
  // As DESC prints it.
  5: required string sql_type
  // The schema contract's spelling: bool, int<64>, uint<8>, float32, utf8, fixed_size_list and so on.
  // Types outside the contract are list, large_list, struct, duration, dictionary or another lower-case name.
  6: required string native_type
  7: optional i32 precision
  // Decimal places of a decimal or of a time's seconds.
  8: optional i32 scale
  // Fixed-size lists only.
  9: optional i32 dimension
  // A struct's members, a list's element, or a map's key and value.
  10: optional list<TField> children
  // Lance's spelling, such as timestamp:us:UTC, for a column without children. A dictionary has that of its values.
  11: optional string logical_type
}

struct TSegmentEntry {
  1: required string uuid
  2: required i64 dataset_version
  // By its writer's clock. Unset if that did not record it.
  3: optional i64 created_ms
}

// All physical entries that share one exact name.
struct TIndexEntry {
  1: required string name
  2: required list<i32> field_ids
  3: required list<TSegmentEntry> segments
  // Lance's spelling, such as BTree or IVF_PQ. Unset for a legacy index without readable details.
  4: optional string index_type
  // The Properties column of SHOW INDEX: compact JSON with sorted keys, {} when empty.
  5: required string properties_json
  // All that Lance tells of its settings, as JSON. Unset if they cannot be read.
  6: optional string details_json
  // The Protocol Buffers type of those settings in the manifest.
  7: optional string type_url
}

struct TFragmentEntry {
  1: required i32 id
  2: required i64 rows
  // The rest comes with the shape.
  3: optional i64 deleted_rows
  4: optional i64 bytes
  5: optional i32 files
  // Why it must not be rewritten, as a clause.
  6: optional string obstacle
  // About how many of its bytes belong to columns that were dropped.
  7: optional i64 dropped_bytes
}

struct TSegmentHealth {
  1: required string uuid
  // Of those that the table still has.
  2: required list<i32> fragment_ids
  3: required i64 rows
  // Segments of one index must agree in this. It is opaque, and the same as a staged segment's.
  4: required string format
  // Lance's version of the segment's file format, which decides the readers that can use it.
  5: optional i32 format_version
}

struct TIndexHealth {
  1: required string name
  2: required list<TSegmentHealth> segments
  // Those with rows that no segment covers.
  3: required list<i32> missing_fragment_ids
  4: required i64 unindexed_rows
  // When the oldest of those rows was written, by its writer's clock.
  5: optional i64 behind_since_ms
  6: optional i64 size_bytes
  // What is wrong with it that only a whole build mends, as a clause.
  7: optional string flaw
  // Why queries scan instead of using it, as a clause.
  8: optional string doubt
  // As Squire names it, if it is one that Squire builds.
  9: optional string index_type
  // When its newest segment was made, by its writer's clock.
  10: optional i64 written_ms
  11: optional i32 field_id
  // With sizes, for a text index: the settings in its files, as JSON. The manifest lacks some, such as its own stop words.
  12: optional string tokenizer_json
}

// Why a dataset lacks an index that it once had.
enum TAbsence {
  // The versions that would tell were cleaned up.
  UNKNOWN = 0,
  DROPPED = 1,
  // An overwrite or a restore removed it, or another dataset took the path.
  OVERWRITTEN = 2
}

// The version that removed an index by replacing the table's contents.
struct TOverwrite {
  1: required i64 version
  2: required bool restore
}

// What an index's own files and the dataset's history say about bringing it up to date.
struct TIndexExamination {
  // Its properties, as a mutation request spells them. Unset if they cannot be read.
  1: optional string properties_json
  // Why a further segment could give wrong answers.
  2: optional string obstacle
}

// How thoroughly a vector index is searched. What is unset is Lance's default.
struct TSearchSettings {
  1: optional i32 nprobes
  2: optional i32 refine_factor
  3: optional i32 ef
  // The index that they were measured on. Another of the same name is not searched with them.
  4: optional string index_type
  5: optional i32 partitions
  // The rows of the table when the index was trained.
  6: optional i64 trained_rows
  // The recall that they are to reach.
  7: optional double target_recall
}

// What keeping a whole table goes by.
struct TTableShape {
  1: required i64 versions
  // When the oldest version stopped being the latest.
  2: optional i64 superseded_ms
  // Why no fragment may be rewritten, as a clause.
  3: optional string obstacle
  // The last two times that another program compacted it, and that one brought its indexes up or began a compaction
  // which has not been committed. Oldest first.
  4: required list<i64> compacted_ms
  5: required list<i64> refreshed_ms
  6: optional i64 stored_bytes
}

struct TVersionEntry {
  1: required TVersionStamp stamp
  2: required string operation
  3: required i64 rows
  4: required list<string> tags
  // Within the dataset.
  5: optional string manifest_path
}

struct TBranchEntry {
  1: required string name
  // Unset for the main line.
  2: optional string parent_branch
  3: required i64 parent_version
  4: required i64 created_seconds
  5: required i64 manifest_bytes
}

struct TTagEntry {
  1: required string name
  2: required i64 version
  // Unset on the main line.
  3: optional string branch
  4: required i64 manifest_bytes
}

// The cheapest look at many datasets.
struct TProbeRequest {
  1: required list<TLocation> datasets
}

struct TProbe {
  // Unset if it cannot be read.
  1: optional TVersionStamp latest
  // The versions that this backend's queries are reading.
  2: required list<i64> open_versions
}

struct TProbeResult {
  1: required Status.TStatus status
  2: optional list<TProbe> probes
}

struct TDescribeRequest {
  1: required TLocation dataset
  2: optional TVersionSelector version
  // Also return indexes, fragments and row_count.
  3: optional bool with_indexes
  4: optional bool with_health
  // With health, and at the cost of a listing for each segment.
  5: optional bool with_sizes
  // Indexes whose absence is to be explained, by normalised name, each with a version that still had it.
  6: optional map<string, i64> expected
  // The normalised name of an index to examine, if it exists.
  7: optional string examine
  // Return only the stamp, health and absences of the latest version, which need no Lance handle.
  8: optional bool manifest_only
  // Also return the shape and the fragments; with with_sizes, the bytes in storage.
  9: optional bool with_shape
  10: optional bool examine_all
  // Also return the history, newest first.
  11: optional bool with_versions
  12: optional bool with_tags
  13: optional bool with_metadata
  // With manifest_only, which otherwise leaves the columns out.
  14: optional bool with_fields
}

struct TDescribeResult {
  1: required Status.TStatus status
  2: optional TVersionStamp stamp
  3: optional list<TField> fields
  // Changes whenever a field's id, name, type or nullability does.
  4: optional string schema_fingerprint
  // Without Lance's own __lance_ indexes.
  5: optional list<TIndexEntry> indexes
  6: optional list<TFragmentEntry> fragments
  7: optional i64 row_count
  8: optional list<TIndexHealth> health
  9: optional map<string, TAbsence> absences
  10: optional TIndexExamination examination
  11: optional bool stable_row_ids
  // Why no commit may be made, as a sentence.
  12: optional string unwritable
  13: optional TTableShape shape
  // By index name.
  14: optional map<string, TIndexExamination> examinations
  15: optional list<TVersionEntry> versions
  16: optional list<TTagEntry> tags
  // With the tags.
  30: optional list<TBranchEntry> branches
  // Arrow's metadata of the schema, and that of each field which has some, by its id.
  17: optional map<string, string> schema_metadata
  18: optional map<i32, map<string, string>> field_metadata
  // For the absences that are OVERWRITTEN, unless another dataset took the path.
  19: optional map<string, TOverwrite> overwrites
  // Whether its data files are in the format that Lance calls legacy.
  20: optional bool oldest_file_format
  // The table's lance.compaction settings, by the rest of their keys.
  21: optional map<string, string> compaction_config
  // The top-level columns of the primary key, in its order.
  60: optional list<string> primary_key
}

// Drops the warm handles of every dataset at or under a URI.
struct TRefreshRequest {
  1: required string uri
  // Only the handles go, and Lance's caches of index data stay.
  2: optional bool keep_indexes
  // After a job: what is resident of this dataset is brought up to its latest version, in the background.
  3: optional TLocation prepare
  // The job deleted files, so no segment that was made from them is to stay.
  4: optional bool vacuumed
}

// One of several backends' parts of some work. That of a search is the fragments whose id, divided by the count, leaves this number.
struct TShare {
  1: required i32 number
  2: required i32 count
}
