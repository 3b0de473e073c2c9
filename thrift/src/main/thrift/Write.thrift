namespace java io.squire.thrift

include "Status.thrift"
include "Metadata.thrift"
include "Scan.thrift"

enum TCreateMode {
  CREATE = 0,
  IF_NOT_EXISTS = 1,
  OVERWRITE = 2
}

struct TCreateTable {
  1: required TCreateMode mode
  // An Arrow IPC message. Unset: that of the rows.
  2: optional binary schema
}

struct TInsert {
  1: required bool overwrite
}

struct TMerge {
  // Empty for the primary key, as in REPLACE. Then the last row of a key counts, and columns that it lacks become NULL.
  1: required list<string> key
  2: required bool update_matched
  3: required bool insert_unmatched
  // Reads the new rows and then the rows that they match, joined by _rowaddr. It gives that for a pair to update, else NULL.
  4: optional Scan.TEngineRequest update_if
  // Gives the addresses of the rows that are deleted unless a new row matches them.
  5: optional Scan.TRead delete_unmatched
}

// What is unset stays.
struct TAlteration {
  1: required list<string> path
  2: optional string rename
  3: optional bool nullable
  // An Arrow IPC message with a schema of one field.
  4: optional binary type
  5: optional map<string, string> set_metadata
  6: optional list<string> remove_metadata
  7: optional bool clear_metadata
}

enum TRefAction {
  CREATE = 0,
  MOVE = 1,
  DELETE = 2
}

// A tag or a branch. It points into the request's branch.
struct TRefChange {
  1: required TRefAction action
  2: required string name
  // Unset: the latest.
  3: optional i64 version
}

struct TClone {
  1: required Metadata.TTableAddress source
  2: required Metadata.TVersionSelector version
}

union TWrite {
  1: TCreateTable create_table
  2: TInsert insert_rows
  3: TMerge merge_rows
  // The query gives the address of each row, and then its new values.
  4: bool update_rows
  // The query gives the addresses.
  5: bool delete_rows
  // An Arrow IPC message with their schema. A query gives their values as for an update, in the order of the addresses.
  // Without one they are NULL.
  6: binary add_columns
  7: list<TAlteration> alter_columns
  8: list<Scan.TColumnRef> drop_columns
  // A version; 0 for the latest.
  9: i64 restore_version
  10: TRefChange tag
  11: TRefChange branch
  12: bool drop_table
  13: Metadata.TTableAddress rename_table
  14: TClone clone_table
  // For these two, the table's name is empty.
  15: bool create_database
  16: bool drop_database
}

// A table as a frontend names it.
struct TWrittenTable {
  1: required string catalog
  2: required string database
  3: required string table
  // Tells whether the catalog still points where it did. It holds no secret.
  4: required list<string> catalog_location
  5: optional string uri
}

struct TWriteRequest {
  // Also names the upload, if there was one.
  1: required string write_id
  2: required i64 deadline_ms
  3: required Metadata.TTableAddress address
  4: optional string branch
  5: required TWrite change
  // An Arrow IPC stream, or its end after an upload.
  6: optional binary rows
  // So many bytes of the stream were uploaded before.
  7: optional i64 uploaded
  // Gives the rows instead. Its scans of the written table read the version that the write follows.
  8: optional Scan.TRead query
  // The table's name for each column of the rows. Empty: all of its columns, in order. Unset: the names in the stream.
  9: optional list<string> columns
  // For text that names no zone and goes into a timestamptz.
  10: required string time_zone
  // Of several requests with one such key, only the first takes effect.
  11: optional string idempotency_key
  12: required TWrittenTable name
  // The table may be dropped or renamed only if it is this dataset, on which the frontend has found no unresolved job.
  13: optional string expected_uri
}

// Any status but OK and OUTCOME_UNKNOWN proves that nothing was or will be changed.
struct TWriteResult {
  1: required Status.TStatus status
  // One that holds the write.
  2: optional i64 version
  3: optional i64 inserted_rows
  4: optional i64 updated_rows
  5: optional i64 deleted_rows
}

// A part of a write's rows.
struct TUploadRequest {
  1: required string write_id
  2: required i64 deadline_ms
  3: required i64 offset
  // Unset: discard the upload.
  4: optional binary bytes
}
