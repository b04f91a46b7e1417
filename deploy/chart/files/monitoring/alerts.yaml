# Scrape with honor_labels, or Prometheus renames the label `namespace`.
# Give each target the label `node`, as the chart's PodMonitor does.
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
      - alert: NodeledgerWritesBehind
        expr: max(nodeledger_aggregator_write_lag_seconds) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The aggregator's writes are {{ $value | humanizeDuration }} behind, so signals, totals and budgets are late"
      - alert: NodeledgerNotReady
        expr: nodeledger_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "nodeledger on {{ or $labels.node $labels.instance }} cannot keep its objects current; its log says why"
      # A process that hangs or has died serves no series of its own. Its job may have any name.
      - alert: NodeledgerDown
        expr: up{job=~".*nodeledger.*"} == 0 or (up == 0 and on (job, instance) last_over_time(nodeledger_build_info[1d]))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "nodeledger on {{ or $labels.node $labels.instance }} cannot be scraped; if it is an agent, schedulers may be trusting old figures"
      # This also finds an agent that has no pod, and so no target.
      - alert: NodeledgerAgentSilent
        expr: max by (node) (label_replace(nodeledger_aggregator_stale_node, "node", "$1", "stale_node", "(.*)"))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The agent on {{ $labels.node }} has stopped reporting, so schedulers may be trusting old figures"
      - alert: NodeledgerSourceDown
        expr: nodeledger_source_up == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The agent on {{ or $labels.node $labels.instance }} cannot read {{ $labels.source }}; its log says why"
      - alert: NodeledgerWritesFailing
        expr: |-
          label_replace(increase(nodeledger_topology_failures_total[5m]), "kind", "NodeResourceTopology", "", "") > 0 or
          label_replace(increase(nodeledger_numatopology_failures_total[5m]), "kind", "Numatopology", "", "") > 0 or
          label_replace(increase(nodeledger_node_usage_failures_total[5m]), "kind", "NodeUsage", "", "") > 0 or
          label_replace(increase(nodeledger_event_failures_total[5m]), "kind", "Event", "", "") > 0 or
          label_replace(increase(nodeledger_quota_usage_failures_total[5m]), "kind", "QuotaUsage", "", "") > 0 or
          label_replace(increase(nodeledger_budget_failures_total[5m]), "kind", "budget", "", "") > 0 or
          label_replace(increase(nodeledger_usage_totals_failures_total[5m]), "kind", "UsageTotals", "", "") > 0 or
          label_replace(increase(nodeledger_usage_history_failures_total[5m]), "kind", "UsageHistory", "", "") > 0 or
          label_replace(increase(nodeledger_inherited_quota_failures_total[5m]), "kind", "ResourceQuota", "", "") > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "nodeledger on {{ or $labels.node $labels.instance }} keeps failing to write a {{ $labels.kind }}; its log says why"
      - alert: NodeledgerFinding
        expr: |-
          nodeledger_findings{severity="error"} or
          nodeledger_aggregator_findings{severity="error"} or
          nodeledger_findings{code=~"checkpoint-unreadable|kubelet-config-unknown|not-enforcing"} or
          nodeledger_aggregator_findings{code=~"invalid-opt-in|not-enforcing"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "nodeledger on {{ or $labels.node $labels.instance }} has the finding {{ $labels.code }}; its log has the details"
      - alert: PinnedCpusNoisy
        expr: nodeledger_findings{code=~"foreign-work|device-interrupts|softirq-load|stolen-time|pinned-throttled"}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Exclusive CPUs on {{ or $labels.node $labels.instance }} have {{ $labels.code }}; nodeledger findings names the pod and the cure"
      - alert: HugePagesOverpromised
        expr: nodeledger_findings{code="hugepages-overpromised"}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The kubelet on {{ or $labels.node $labels.instance }} offers huge pages that are taken; nodeledger findings says by whom"
      - alert: NodeledgerPodsCapped
        expr: nodeledger_capped_pods > 0 unless on (job, instance) nodeledger_pod_cap_cpu_cores{dry_run="true"}
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} pod(s) on {{ or $labels.node $labels.instance }} are held to a quota's CPU ceiling"
      # In the last tenth of its life, and the last 30 days. A kubelet renews a pod's token with a fifth still left.
      - alert: NodeledgerCredentialsExpiring
        expr: |-
          nodeledger_credentials_expiry_timestamp_seconds - time() < 30 * 86400
          unless
          nodeledger_credentials_expiry_timestamp_seconds - time()
            >= (nodeledger_credentials_expiry_timestamp_seconds - nodeledger_credentials_issue_timestamp_seconds) / 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The credentials of nodeledger on {{ or $labels.node $labels.instance }} are about to expire, or have; replace its kubeconfig"
