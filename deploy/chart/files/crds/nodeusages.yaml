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
      subresources: {status: {}}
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
                    is left out. A pod that has ended is listed once more, with its counters alone.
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
                      spared: {type: string, description: Why it is not capped. Its use still counts.}
                      demand: {type: string, description: What it would use without its cap; only for a pod in a budget.}
                      cap: {type: string, description: Its cap.}
                      cappedFor: {type: string, description: The id of the quota whose ceiling is the cause.}
                      dryRun: {type: boolean, description: The cap is only reported.}
            status:
              type: object
              description: This node's slice of each CPU ceiling that is being enforced. Only the aggregator writes it.
              properties:
                serial: {type: integer, description: Rises with each write. The budget's lifetime starts when the agent sees that.}
                lifetimeMillis: {type: integer, description: After this long without a new serial the agent lifts its caps.}
                dryRun: {type: boolean, description: The agent is to report its caps but not set them.}
                quotas:
                  type: array
                  x-kubernetes-list-type: atomic
                  description: The quotas above this node's pods, parents first.
                  items:
                    type: object
                    properties:
                      id: {type: string, description: "Kind, namespace and name."}
                      parent: {type: integer, description: An index into quotas.}
                      ceiling: {type: string, description: "For the whole cluster, less the use of pods that cannot be capped."}
                      spare: {type: string, description: This node's part of what nobody uses of the ceiling.}
                      weight: {type: string, description: Against its siblings.}
                      limiting: {type: boolean, description: Its demand has been above its ceiling and has not calmed yet.}
                pods:
                  type: array
                  x-kubernetes-list-type: atomic
                  description: The pods that may be capped. The node's slice of a quota is the sum of their shares.
                  items:
                    type: object
                    properties:
                      uid: {type: string, description: The pod's metadata.uid.}
                      quota: {type: integer, description: An index into quotas.}
                      share: {type: string, description: For its demand as last reported.}
                      reach: {type: string, description: What it may grow to without asking.}
                      fair: {type: string, description: Its share if every pod wanted all that it could get.}
