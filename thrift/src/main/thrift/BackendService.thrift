namespace java io.squire.thrift

include "Status.thrift"
include "Metadata.thrift"
include "Check.thrift"
include "Mutation.thrift"
include "Scan.thrift"
include "Table.thrift"
include "Write.thrift"

struct TTaskProgress {
  1: required string invocation_id
  // One lower-case word, such as queued, sampling, training, encoding or committing.
  2: required string phase
  // Share of the whole task that is done, from 0 to 1. Never decreases.
  3: required double done
}

struct TResidentIndex {
  1: required string uri
  2: required string name
  3: required i64 bytes
  // Of a sample of real searches, once there have been enough.
  4: optional double recall
  // The part of bytes that is in segments on disk, and not in the backend's own memory.
  5: optional i64 segment_bytes
}

struct THeartbeatResult {
  1: required Status.TStatus status
  // Differs after every start of the process.
  2: required i64 be_process_epoch
  3: required string version
  4: optional list<TTaskProgress> tasks
  // How many stage and mutate calls the backend runs at once.
  5: optional i32 worker_slots
  // It is stopping, and should get no new work.
  6: optional bool draining
  // The calls that it really implements. A mixed cluster prefers the backends that name the one it needs.
  7: optional list<string> methods
  // Shown as metrics. While open_calls or open_scans is above 0, the backend is busy.
  8: optional map<string, i64> gauges
  9: optional list<TResidentIndex> resident
  // Those that it has written of late.
  10: optional list<Write.TWrittenTable> written
}

// Binary protocol on an unframed socket. Every call blocks until it has its answer.
service BackendService {
  THeartbeatResult heartbeat()

  // The cheapest round trip: tells whether a pooled connection still works.
  void ping()

  Metadata.TListResult lance_list(1: Metadata.TListRequest request)
  Metadata.TDescribeResult lance_describe(1: Metadata.TDescribeRequest request)
  Status.TStatus lance_refresh(1: Metadata.TRefreshRequest request)

  // Opening returns the first page, so a small result takes one call.
  Scan.TScanPage lance_scan_open(1: Scan.TScanRequest request)
  Scan.TScanPage engine_query_open(1: Scan.TEngineRequest request)
  Scan.TScanPage lance_scan_next(1: string scan_id)
  void lance_scan_close(1: string scan_id)
  Scan.TWarmUpResult lance_warm_up(1: Scan.TWarmUpRequest request)

  Mutation.TLanceIndexStageResult lance_index_stage(1: Mutation.TLanceIndexStageRequest request)
  Mutation.TLanceIndexMutationResult lance_index_mutate(1: Mutation.TLanceIndexMutationRequest request)
  Mutation.TLanceIndexTerminateResult lance_index_terminate(1: Mutation.TLanceIndexTerminateRequest request)
  Mutation.TLanceIndexSettleResult lance_index_settle(1: Mutation.TLanceIndexSettleRequest request)
  Mutation.TLanceIndexDiscardResult lance_index_discard(1: Mutation.TLanceIndexDiscardRequest request)

  Check.TIndexCheckResult lance_index_check(1: Check.TIndexCheckRequest request)

  Metadata.TProbeResult lance_probe(1: Metadata.TProbeRequest request)
  Mutation.TLanceIndexMutationResult lance_table_step(1: Table.TTableRequest request)

  Status.TStatus lance_upload(1: Write.TUploadRequest request)
  Write.TWriteResult lance_write(1: Write.TWriteRequest request)
}
