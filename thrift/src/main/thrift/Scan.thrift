namespace java io.squire.thrift

include "Status.thrift"
include "Metadata.thrift"

// Columns are named in their stored spelling. A path has several parts for a member of a struct.
struct TColumnRef {
  1: required list<string> path
}

struct TOrdering {
  1: required TColumnRef column
  2: required bool ascending
  3: required bool nulls_first
}

// Both bounds are included.
struct TIntegerRange {
  1: required string column
  2: required i64 least
  3: required i64 most
}

// The texts above or below a bound, by their bytes in UTF-8.
struct TTextRange {
  1: required string column
  2: required string bound
  3: required bool above
  4: required bool included
}

struct TIntegerIn {
  1: required string column
  2: required list<i64> values
  3: required bool negated
}

struct TTextIn {
  1: required string column
  2: required list<string> values
  3: required bool negated
}

struct TNullTest {
  1: required string column
  2: required bool negated
}

// A test that only Lance evaluates.
struct TOpaqueTest {
  1: required list<TColumnRef> columns
  2: required bool negated
}

// What the filter beside it means; see io.squire.common.plan.Predicate. A frontend of 0.2.0 sends none.
union TPredicate {
  1: list<TPredicate> all_of
  2: list<TPredicate> any_of
  3: TIntegerRange integer_range
  4: TIntegerIn integer_in
  5: TTextIn text_in
  6: TOpaqueTest opaque
  7: TNullTest is_null
  8: TTextRange text_range
}

enum TDistanceForm {
  LANCE = 0,
  // Of l2.
  ROOT = 1,
  // Of dot.
  PRODUCT = 2,
  NEGATED_PRODUCT = 3
}

struct TVectorSearch {
  1: required TColumnRef column
  3: required i64 top_k
  4: required i64 offset
  // l2, cosine, dot or hamming.
  5: required string metric
  6: required bool use_index
  // A predicate in Lance's SQL, rendered by the frontend from its parsed tree.
  7: optional string filter
  8: required bool prefilter
  9: optional i32 nprobes
  10: optional i32 refine_factor
  11: optional i32 ef
  12: optional double distance_lower_bound
  13: optional double distance_upper_bound
  // By normalised index name. They apply if that index is used and nprobes is not set.
  14: optional map<string, Metadata.TSearchSettings> tuned
  // The user named no metric, so that of the column's index replaces field 5.
  15: optional bool metric_of_index
  // What _distance holds. The order of the hits stays that of Lance's distance.
  16: optional TDistanceForm form
  // Little-endian. For a column of several vectors a row, this may be several vectors, one after the other.
  17: required binary query_floats
  18: optional TPredicate predicate
  // Field 17 holds several vectors, and each is searched for by itself.
  19: optional bool batch
  // No more partitions are probed, even if that leaves fewer hits.
  20: optional i32 max_nprobes
  // Skip the fragments that the index for the metric does not cover, which without such an index are all.
  21: optional bool index_only
}

struct TTextMatch {
  // Unset: the best of all columns that have a text index.
  1: optional TColumnRef column
  2: required string words
  // Set for a phrase: how many other words may stand between its words.
  3: optional i32 phrase_slop
  // A row must hold every word, not just one.
  4: optional bool all_words
  // How many letters of a word may be wrong; -1 goes by its length.
  5: optional i32 edits
  // So many letters at its start must be right.
  6: optional i32 fixed_letters
  // The last word stands for all that begin so.
  7: optional bool prefix
  8: optional double boost
}

// One match, the best of several clauses, or else the sum of the rest.
struct TTextClause {
  1: optional TTextMatch match
  2: optional list<TTextClause> best_of
  3: optional list<TTextClause> must
  4: optional list<TTextClause> should
  5: optional list<TTextClause> must_not
  // Their scores are subtracted, times the weight.
  6: optional list<TTextClause> lowering
  7: optional double lowering_weight
}

struct TTextSearch {
  3: required i64 top_k
  4: required i64 offset
  // A predicate in Lance's SQL, rendered by the frontend from its parsed tree.
  5: optional string filter
  6: required bool prefilter
  // Skip the fragments that the index does not cover, instead of failing.
  9: optional bool index_only
  // Scan those fragments, instead of failing. With field 9 they are still skipped, and a column may lack an index.
  10: optional bool scan_unindexed
  11: required TTextClause clause
  12: optional TPredicate predicate
  // All rows that match and pass the scan's filter, in the order of the table. Only the clause and field 10 count.
  13: optional bool every_match
}

// Fuses a vector and a text search by reciprocal rank. The top_k of each is its number of candidates.
struct TFusion {
  1: required i64 top_k
  2: required i64 offset
  3: required i32 rrf_k
  // From 0 to 1; the text has the rest.
  4: required double vector_weight
}

enum TRowIds {
  // The stable ones if the table has them, as Lance gives them.
  LANCE = 0,
  // For a frontend that does not ask for _rowaddr.
  ADDRESSES = 1
}

// Runs in this order: search (it adds the column _distance) or text_search (it adds _score), if any; then filter,
// order_by, offset and limit, columns.
// A key by which a facet's rows are sorted.
struct TFacetKey {
  // Otherwise by the bytes of the text.
  1: required bool by_count
  2: required bool ascending
  3: required bool nulls_first
}

// In place of the rows of a scan: each text of its one column, and how often it occurs. Of a list, each element counts.
struct TFacet {
  1: required list<TFacetKey> order
  2: required i64 offset
  3: required i64 limit
}

struct TScanRequest {
  // Chosen by the frontend, so that it can close a scan whose opening has not answered.
  1: required string scan_id
  2: required i64 deadline_ms
  3: required Metadata.TLocation dataset
  4: optional Metadata.TVersionSelector version
  // Any other schema in storage gives STALE_SNAPSHOT before the first row.
  5: required string schema_fingerprint
  6: required list<TColumnRef> columns
  7: optional TVectorSearch search
  // A predicate in Lance's SQL, rendered by the frontend from its parsed tree.
  8: optional string filter
  9: optional list<TOrdering> order_by
  10: optional i64 offset
  11: optional i64 limit
  // Return one row with the number of rows that pass the filter; columns, order and limits are ignored.
  12: optional bool count_only
  // Return the plan and no rows.
  13: optional bool explain
  // Zone in which timestamptz values are printed. Unset: UTC.
  14: optional string time_zone
  15: optional TTextSearch text_search
  // If this no longer names the dataset, the answer is STALE_SNAPSHOT.
  16: optional Metadata.TTableAddress address
  // With both searches. It adds the column _relevance_score before theirs.
  18: optional TFusion fusion
  // In place of the search's filter, where Lance cannot apply that: a query for the addresses of the rows that pass.
  // Without a search it chooses the rows of the scan, which then has no filter and no order.
  19: optional TEngineRequest search_filter
  // Adds the column _rowid, which no filter or order may name. The same holds for _rowaddr and _rowoffset, which need
  // only be named among the columns.
  20: optional TRowIds row_ids
  // For a vector search: only the hits in these fragments, those before its offset too, in the order of its pages.
  21: optional Metadata.TShare share
  // A backend was lost while it had this request, which may be the cause.
  22: optional bool suspect
  23: optional TPredicate predicate
  // Send pages in Arrow's form. A frontend of 0.2.0 does not ask for that.
  24: optional bool arrow
  // A join: the search runs once for each row of this query. Its first column is the query vector, if the search has
  // one, and its next the words for every match that has none. A hit's _query_index is the number of its row. The
  // engine reads those numbers and the query's other columns as one more input, directly after this one.
  25: optional TEngineRequest for_each
  // The query aggregates the hits, so a warning is due if top_k may have left some out.
  26: optional bool aggregated
  // By position in columns: give an excerpt of the text in which these words are marked.
  27: optional map<i32, TTextClause> highlights
  // With more different texts than the backend counts by itself, the answer is MEM_LIMIT_EXCEEDED.
  28: optional TFacet facet
  // Whose query it is. A backend shares its time fairly between users.
  60: optional string user
  // With explain: also run the query, and add what each step took to the plan.
  61: optional bool analyze
}

// What a clock shows, counted from 1970-01-01 00:00:00.
struct TClock {
  1: required i64 seconds
  2: required i32 nanos
  // Decimal places of the seconds.
  3: required i32 scale
  // For a timestamptz: how far the clock of the request's zone is ahead of UTC.
  4: optional i32 offset_seconds
}

union TValue {
  1: bool none
  2: bool truth
  3: i64 whole
  4: double single
  5: double real
  // Plain digits.
  6: string decimal
  // UTF-8.
  7: binary text
  8: binary json
  9: binary bytes
  10: TClock date
  11: TClock time
  12: TClock datetime
  13: list<TValue> items
  // Of a struct or a map: names or keys, each followed by its value.
  14: list<TValue> entries
  // An array of floats without a NULL, little-endian.
  15: binary floats
}

struct TScanPage {
  1: required Status.TStatus status
  2: optional i32 row_count
  // The backend has closed the scan. So it has after any status but OK.
  4: optional bool last
  // Such as why a search could not use an index.
  5: optional list<string> warnings
  // For explain: lines to show, naming each index used as "index=<name>".
  6: optional list<string> plan
  // For a frontend of 0.2.0, during a rolling upgrade: the rows by column, then by row.
  7: optional list<list<TValue>> values
  // After a vector search: over how many such backends the index must be split to be resident; 0 if none will do.
  8: optional i32 shares
  // After the search of a share: the version that was read.
  9: optional Metadata.TVersionStamp stamp
  // On the first page of a query that searches: whether some search read the table for want of a usable index.
  10: optional bool scanned
  // The rows as an Arrow IPC stream of one batch, in the types that io.squire.common.arrow.ArrowTypes gives the columns.
  11: optional binary arrow
}

// Loads an index into a backend's memory.
struct TWarmUpRequest {
  1: required i64 deadline_ms
  2: required Metadata.TLocation dataset
  3: required string index_name
  4: optional Metadata.TShare share
}

struct TWarmUpResult {
  1: required Status.TStatus status
  // Why it is not resident.
  2: optional string obstacle
  // As in a page.
  3: optional i32 shares
}

// Values are in MySQL's text form (UTF-8, or raw bytes for varbinary); a NULL is an empty value with its bit set.
struct TColumnData {
  1: required list<binary> values
  // java.util.BitSet.toByteArray: bit i is set if row i is NULL.
  2: required binary nulls
}

// Rows that the frontend holds, as text.
struct TInlineTable {
  1: required i32 row_count
  2: required list<TColumnData> columns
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
  4: required list<TScanRequest> scans
  5: required list<TInlineTable> tables
  // The types of the result.
  6: required list<Metadata.TField> columns
  // Zone in which timestamptz values are printed.
  7: required string time_zone
  // Return the plan and no rows. Holds a title for each scan.
  8: optional list<string> explain
  // As in a scan.
  10: optional bool suspect
  11: optional bool arrow
  60: optional string user
  61: optional bool analyze
}

// What a backend has a worker try first, if it may end the process.
union TRead {
  1: TScanRequest scan
  2: TEngineRequest engine
  3: Metadata.TDescribeRequest describe
}
