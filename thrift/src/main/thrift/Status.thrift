// Field ids and enum values in these files are only ever added, never changed or reused.
namespace java io.squire.thrift

enum TStatusCode {
  OK = 0,
  // Cancelled, stopping, or too little time left.
  CANCELLED = 1,
  NOT_IMPLEMENTED_ERROR = 3,
  // The SQL engine refused a query or one of its values.
  RUNTIME_ERROR = 4,
  INTERNAL_ERROR = 6,
  // A worker or a query ran into its memory cap.
  MEM_LIMIT_EXCEEDED = 7,
  TIMEOUT = 14,
  TOO_MANY_TASKS = 16,
  // No such warehouse, dataset, version, tag, branch or scan.
  NOT_FOUND = 31,
  INVALID_ARGUMENT = 33,
  IO_ERROR = 37,
  // Storage no longer matches the snapshot that the request was planned on.
  STALE_SNAPSHOT = 100,
  // A table, database, tag or branch has the name.
  ALREADY_EXISTS = 101,
  DUPLICATE_KEY = 102,
  // A write may or may not have been committed.
  OUTCOME_UNKNOWN = 103,
  // The table that was to be written, or its database, does not exist.
  NO_SUCH_TABLE = 104,
  NO_SUCH_DATABASE = 105
}

struct TStatus {
  1: required TStatusCode status_code
  2: optional list<string> error_msgs
}
