namespace java io.squire.thrift

include "Metadata.thrift"
include "Scan.thrift"

// Rows that the frontend holds, as text.
struct TInlineTable {
  1: required i32 row_count
  2: required list<Scan.TColumnData> columns
}

// A query for the backend's SQL engine. Its pages are fetched and closed as those of a scan are.
struct TEngineRequest {
  1: required string scan_id
  2: required i64 deadline_ms
  // In DuckDB's dialect, rendered by the frontend from its parsed tree. It reads each input once, as scan_0, scan_1 and
  // so on, and rows_0, rows_1 and so on. The columns of an input are c0, c1, ..., and the members of a struct m0, m1, ...
  3: required string sql
  // Only dataset, version, schema_fingerprint, columns, the search and filter count. Scans of one dataset with equal
  // selectors read one version.
  4: required list<Scan.TScanRequest> scans
  5: required list<TInlineTable> tables
  // The types of the result.
  6: required list<Metadata.TField> columns
  // Zone in which timestamptz values are printed.
  7: required string time_zone
  // Return the plan and no rows. Holds a title for each scan.
  8: optional list<string> explain
  // As in a scan.
  9: optional bool typed
}
