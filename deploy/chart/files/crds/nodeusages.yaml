apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodeusages.nodeledger.io
spec:
  group: nodeledger.io
  scope: Cluster
  names: {kind: NodeUsage, plural: nodeusages, singular: nodeusage, categories: [nodeledger]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Reported, type: date, jsonPath: .spec.reportedAt}
        - {name: Enforcement, type: string, jsonPath: .spec.enforcement}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          description: >-
            What the pods of one node really use. The node's agent writes it, and the aggregator sums it into
            QuotaUsages. It has the Node's name, and the Node owns it.
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              description: The agent's latest report.
              required: [heartbeatSeconds]
              properties:
                reportedAt:
                  type: string
                  format: date-time
                  description: By the node's clock, and so for people only. Staleness goes by the aggregator's.
                heartbeatSeconds:
                  type: integer
                  minimum: 1
                  maximum: 3600
                  description: The next report comes within this time. The node is stale after two and a half times as long.
                enforcement: {type: string, description: "On or DryRun if the agent applies budgets, else Off."}
                pods:
                  type: array
                  x-kubernetes-list-type: atomic
                  description: >-
                    At most 2000. Only pods that are bound to this node count. Amounts are quantities, and an unknown one
                    is left out. A pod that has ended in the last window is listed with the CPU that it used in that window.
                  items:
                    type: object
                    required: [uid]
                    properties:
                      uid: {type: string, description: The pod's metadata.uid.}
                      cpu: {type: string, description: CPUs in use over the last window.}
                      memory: {type: string, description: The working set.}
                      overheadCpu: {type: string, description: The part of cpu that its containers do not use themselves.}
                      overheadMemory: {type: string, description: The same for memory.}
                      throttledPercent: {type: integer, description: The share of quota periods in which it was throttled.}
                      cpuSeconds: {type: string, description: CPU time since this run of the agent first saw the pod.}
                      byteSeconds: {type: string, description: The working set over the same time.}
                      ended: {type: boolean, description: Its cgroup was removed in the last window.}
                      binding:
                        type: object
                        description: >-
                          What decides which quotas count the pod. It is given if the pod has ended or is under ten minutes
                          old. Its use then counts until the next report, even if the pod is deleted.
                        properties:
                          namespace: {type: string, description: The pod's namespace.}
                          priorityClass: {type: string, description: Its priorityClassName.}
                          labels: {type: object, additionalProperties: {type: string}, description: Its labels that a quota system reads.}
                          bestEffort: {type: boolean, description: It is in the quota scope BestEffort.}
                          terminating: {type: boolean, description: It is in the quota scope Terminating.}
                          crossNamespaceAffinity: {type: boolean, description: It is in the quota scope CrossNamespacePodAffinity.}
                      spared: {type: string, description: Why it is not capped. Its use still counts.}
                      demand: {type: string, description: What it would use without its cap; only for a pod in a budget.}
                      cap: {type: string, description: Its cap.}
                      cappedFor: {type: string, description: The id of the quota whose ceiling is the cause.}
                      dryRun: {type: boolean, description: The cap is only reported.}
                meter:
                  type: object
                  x-kubernetes-map-type: atomic
                  x-kubernetes-preserve-unknown-fields: true
                  description: >-
                    What the pods have consumed that is not yet in the UsageTotals, and the kernel's counters that it ends
                    at. The next agent on this node continues from here. docs/objects.md has the format.
                  properties:
                    version: {type: integer, description: The version of the format.}
