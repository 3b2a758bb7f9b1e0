# Prometheus alert rules for the signals of `statewall worker`. Every worker reports the same
# values, so each rule takes their max. With several databases, add their label to each `by`.
groups:
  - name: statewall
    rules:
      - alert: StatewallIllegalTransitions
        expr: max by (machine) (increase(statewall_illegal_transition_attempt_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "Something tried an illegal change of {{ $labels.machine }}. Run statewall audit."
      - alert: StatewallViolations
        expr: max by (machine) (statewall_invariant_violation_scan_hits) > 0
        labels: { severity: critical }
        annotations:
          summary: "The scan found violations in {{ $labels.machine }}. Run statewall scan."
      - alert: StatewallBypass
        expr: max by (machine) (statewall_write_path_bypass_rate) > 0
        labels: { severity: warning }
        annotations:
          summary: "Direct writes change the state of {{ $labels.machine }}. Run statewall audit --via direct."
      - alert: StatewallScanStale
        # A machine that was never scanned has no age.
        expr: |
          max by (machine) (statewall_scan_age_seconds) > 86400
          or (max by (machine) (statewall_quarantined_entities) unless max by (machine) (statewall_scan_age_seconds))
        for: 2h
        labels: { severity: warning }
        annotations:
          summary: "No recent scan of {{ $labels.machine }} has finished. Read the worker's log."
      - alert: StatewallOutboxLag
        expr: max by (machine) (statewall_outbox_lag_seconds) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Messages of {{ $labels.machine }} are not leaving. Run statewall stuck."
      - alert: StatewallOverdueTimers
        expr: max by (machine) (statewall_overdue_timers) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Timers of {{ $labels.machine }} are not firing. Run statewall stuck."
      - alert: StatewallSignalsMissing
        expr: absent(statewall_write_path_bypass_rate)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "No worker reports signals, so no other Statewall alert can fire."
