rule_files: [alerts.yml]
tests:
  - name: each alert fires for the machine that is in trouble, and for no other
    interval: 1m
    input_series:
      - { series: 'statewall_illegal_transition_attempt_total{machine="good"}', values: 7x130 }
      - { series: 'statewall_illegal_transition_attempt_total{machine="bad"}', values: 7x120 8x9 }
      - { series: 'statewall_invariant_violation_scan_hits{machine="good"}', values: 0x130 }
      - { series: 'statewall_invariant_violation_scan_hits{machine="bad", instance="a"}', values: 1x130 }
      - { series: 'statewall_invariant_violation_scan_hits{machine="bad", instance="b"}', values: 1x130 }
      - { series: 'statewall_write_path_bypass_rate{machine="good"}', values: 0x130 }
      - { series: 'statewall_write_path_bypass_rate{machine="bad"}', values: 0.001x130 }
      - { series: 'statewall_scan_age_seconds{machine="good"}', values: 60x130 }
      - { series: 'statewall_scan_age_seconds{machine="bad"}', values: 90000x130 }
      - { series: 'statewall_quarantined_entities{machine="good"}', values: 0x130 }
      - { series: 'statewall_quarantined_entities{machine="unscanned"}', values: 0x130 }
      - { series: 'statewall_outbox_lag_seconds{machine="good"}', values: 2x130 }
      - { series: 'statewall_outbox_lag_seconds{machine="bad"}', values: 400x130 }
      - { series: 'statewall_overdue_timers{machine="good"}', values: 0x130 }
      - { series: 'statewall_overdue_timers{machine="bad"}', values: 1x130 }
    promql_expr_test:
      - expr: count by (alertname, machine) (ALERTS{alertstate="firing"})
        eval_time: 125m
        exp_samples:
          - { labels: '{alertname="StatewallIllegalTransitions", machine="bad"}', value: 1 }
          - { labels: '{alertname="StatewallViolations", machine="bad"}', value: 1 }
          - { labels: '{alertname="StatewallBypass", machine="bad"}', value: 1 }
          - { labels: '{alertname="StatewallScanStale", machine="bad"}', value: 1 }
          - { labels: '{alertname="StatewallScanStale", machine="unscanned"}', value: 1 }
          - { labels: '{alertname="StatewallOutboxLag", machine="bad"}', value: 1 }
          - { labels: '{alertname="StatewallOverdueTimers", machine="bad"}', value: 1 }
  - name: silence is an alert too
    interval: 1m
    input_series: []
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="StatewallSignalsMissing"}', value: 1 }
