rule_files: [../../deploy/monitoring/alerts.yaml]
tests:
  - name: a condition alerts once it has lasted, whichever aggregator reports it
    interval: 1m
    input_series:
      - {series: 'nodeledger_quota_condition{instance="a",kind="Tenant",namespace="t",quota="t",condition="OverCeiling"}', values: 1x2 stale}
      - {series: 'nodeledger_quota_condition{instance="b",kind="Tenant",namespace="t",quota="t",condition="OverCeiling"}', values: _x3 1x5 stale}
      - {series: 'nodeledger_quota_condition{instance="b",kind="Tenant",namespace="u",quota="u",condition="Unsound"}', values: 1x20}
      - {series: 'nodeledger_quota_condition{instance="b",kind="Tenant",namespace="w",quota="w",condition="Underused"}', values: 1x400}
    alert_rule_test:
      - {eval_time: 4m, alertname: QuotaOverCeiling}
      - eval_time: 6m
        alertname: QuotaOverCeiling
        exp_alerts:
          - exp_labels: {severity: warning, kind: Tenant, namespace: t, quota: t}
            exp_annotations: {summary: Tenant t/t uses more than its ceiling}
      - {eval_time: 10m, alertname: QuotaOverCeiling}
      - eval_time: 16m
        alertname: QuotaUnsound
        exp_alerts:
          - exp_labels: {severity: warning, kind: Tenant, namespace: u, quota: u}
            exp_annotations: {summary: Tenant u/u has an error; run nodeledger check}
      - {eval_time: 5h, alertname: QuotaUnderused}
      - eval_time: 6h1m
        alertname: QuotaUnderused
        exp_alerts:
          - exp_labels: {severity: info, kind: Tenant, namespace: w, quota: w}
            exp_annotations: {summary: Tenant w/w uses far less than it reserves}

  - name: one silent node is one alert, however many quotas it touches
    interval: 1m
    input_series:
      - {series: 'nodeledger_quota_stale_nodes{quota="a"}', values: 1x20}
      - {series: 'nodeledger_quota_stale_nodes{quota="b"}', values: 1x20}
      - {series: 'nodeledger_quota_stale_nodes{quota="c"}', values: 0x20}
    alert_rule_test:
      - eval_time: 11m
        alertname: QuotaUsageStale
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: 2 quotas have pods on nodes that do not report}

  - name: the daemons themselves
    interval: 1m
    input_series:
      - {series: 'nodeledger_aggregator_leading{instance="a"}', values: 1x10 0x10}
      - {series: 'nodeledger_aggregator_leading{instance="b"}', values: 0x20}
      - {series: 'nodeledger_ready{instance="a"}', values: 1x10 0x10}
    alert_rule_test:
      - {eval_time: 9m, alertname: NodeledgerNoAggregator}
      - {eval_time: 9m, alertname: NodeledgerNotReady}
      - eval_time: 17m
        alertname: NodeledgerNoAggregator
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "No aggregator leads, so no QuotaUsage is current"}
      - eval_time: 17m
        alertname: NodeledgerNotReady
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: a cannot keep its objects current; its /readyz says why}
