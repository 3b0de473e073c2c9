# Prometheus's rules for Squire. List this file under rule_files, and scrape every frontend as the job "squire".
groups:
  - name: squire
    rules:
      - alert: SquireFrontendDown
        expr: up{job="squire"} == 0
        for: 2m
        annotations:
          summary: "Frontend {{ $labels.instance }} does not answer. See log/fe.log."
      - alert: SquireHasNoLeader
        expr: max(squire_leader) == 0
        for: 1m
        annotations:
          summary: "No frontend leads, so statements fail. SHOW FRONTENDS says which are down."
      - alert: SquireBackendDown
        expr: max by (backend) (squire_backend_alive) == 0
        for: 2m
        annotations:
          summary: "Backend {{ $labels.backend }} is down. SHOW BACKENDS says why."
      - alert: SquireBackendRestarts
        expr: max by (backend) (changes(squire_backend_start_time_seconds[30m])) > 2
        annotations:
          summary: "Backend {{ $labels.backend }} keeps restarting. See its log/be.out."
      - alert: SquireOutcomeUnknown
        expr: max(squire_fences) > 0
        for: 5m
        annotations:
          summary: "A job's outcome stays unknown. Follow the runbook in docs/jobs.md."
      - alert: SquireIndexBroken
        expr: max(squire_indexes_broken) > 0
        for: 15m
        annotations:
          summary: "An index is lost or failing. See information_schema.lance_indexes."
      - alert: SquireTableFailing
        expr: max(squire_tables{status="failing"}) > 0
        for: 15m
        annotations:
          summary: "A table cannot be read, has a broken index, or its policy's jobs fail. See information_schema.lance_tables."
      - alert: SquireIndexOverdue
        expr: max(squire_indexes_overdue) > 0
        for: 15m
        annotations:
          summary: "An index is beyond its max_lag. See information_schema.lance_tables."
      - alert: SquireJobsFail
        expr: sum(increase(squire_job_outcomes_total{state="NOT_COMMITTED", result!~"CANCELLED|IF_CONDITION_NOOP"}[1h])) > 5
        annotations:
          summary: "Jobs keep failing. The console lists them under Jobs, Failed."
      - alert: SquireStatementsFail
        expr: sum by (cause) (rate(squire_errors_total{cause=~"server|limit"}[5m])) > 0.1
        for: 5m
        annotations:
          summary: "Statements fail through no fault of their users ({{ $labels.cause }})."
      - alert: SquireSearchesScan
        expr: sum(rate(squire_searches_total{scanned="true"}[15m])) / sum(rate(squire_searches_total[15m])) > 0.1
        for: 15m
        annotations:
          summary: "Over a tenth of the searches have no usable index. Their warnings say why."
      - alert: SquireQueriesSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(squire_statements_seconds_bucket{kind="Select"}[5m]))) > 1
        for: 15m
        annotations:
          summary: "One query in twenty takes over a second. See the console's Queries page."
