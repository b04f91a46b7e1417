# Scrape with honor_labels, or Prometheus renames the label `namespace`.
groups:
  - name: nodeledger
    rules:
      - alert: QuotaOverCeiling
        expr: max by (kind, namespace, quota) (nodeledger_quota_condition{condition="OverCeiling"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.quota }} uses more than its ceiling"
      - alert: QuotaUnsound
        expr: max by (kind, namespace, quota) (nodeledger_quota_condition{condition="Unsound"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.quota }} has an error; run nodeledger check"
      - alert: QuotaUnderused
        expr: max by (kind, namespace, quota) (nodeledger_quota_condition{condition="Underused"})
        for: 6h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.quota }} uses far less than it reserves"
      - alert: QuotaUsageStale
        expr: count(nodeledger_quota_stale_nodes > 0)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} quotas have pods on nodes that do not report"
      - alert: NodeledgerNoAggregator
        expr: absent(nodeledger_aggregator_leading == 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No aggregator leads, so no QuotaUsage is current
      - alert: NodeledgerNotReady
        expr: nodeledger_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot keep its objects current; its /readyz says why"
