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
