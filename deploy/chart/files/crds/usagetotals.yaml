apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: usagetotals.nodeledger.io
spec:
  group: nodeledger.io
  scope: Cluster
  names: {kind: UsageTotals, plural: usagetotals, singular: usagetotals, categories: [nodeledger]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Revision, type: integer, jsonPath: .spec.revision}
        - {name: As Of, type: date, jsonPath: .spec.asOf}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          description: >-
            What each quota and each namespace has consumed so far. The object named cluster has the first page of these
            totals, and names the objects that have the other pages. An uninstall leaves them in place.
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              x-kubernetes-map-type: atomic
              description: Only the aggregator writes it.
              properties:
                version: {type: integer, description: The version of the format.}
                revision: {type: integer, description: Rises with each write of the totals.}
                asOf: {type: string, format: date-time, description: When the nodes' reports were last counted.}
                writer: {type: string, description: The aggregator process that wrote this revision.}
                cleanedBy: {type: string, description: Set before the pages of a failed write are deleted.}
                closedBefore: {type: string, format: date-time, description: The history of earlier days no longer changes.}
                coveredUntil: {type: string, format: date-time, description: The end of the time that the days' coveredSeconds account for.}
                days:
                  type: array
                  x-kubernetes-list-type: atomic
                  description: The days that have no UsageHistory yet. Each item is like the spec of one.
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                pages:
                  type: array
                  x-kubernetes-list-type: atomic
                  items: {type: string}
                  description: The names of the other pages.
                accounts:
                  type: array
                  x-kubernetes-list-type: atomic
                  description: Each figure is a decimal number, and is left out if it is zero.
                  items:
                    type: object
                    properties:
                      id: {type: string, description: "A quota's id, Namespace/NAME, or Unattributed for pods that no agent saw."}
                      uid: {type: string, description: The namespace's metadata.uid.}
                      since: {type: string, format: date-time, description: When counting began.}
                      goneSince: {type: string, format: date-time, description: When the quota or namespace was found deleted. The entry is kept for a week.}
                      cpuSeconds: {type: string, description: The CPU time that the pods used.}
                      requestedCpuSeconds: {type: string, description: Their CPU requests times the seconds for which they ran.}
                      pinnedCpuSeconds: {type: string, description: The same for their exclusive CPUs.}
                      memoryByteSeconds: {type: string, description: Their working set over time. It lacks the time in memoryGapSeconds.}
                      requestedMemoryByteSeconds: {type: string, description: Their memory requests over time.}
                      podSeconds: {type: string, description: The seconds for which they ran. A pod runs while it has a cgroup.}
                      memoryGapSeconds: {type: string, description: The part of podSeconds in which nobody measured the pod's memory.}
                      deviceSeconds: {type: object, additionalProperties: {type: string}, description: Their requests of each extended resource over time.}
                cursors:
                  type: array
                  x-kubernetes-list-type: atomic
                  description: How far each node's batches are counted.
                  items:
                    type: object
                    properties:
                      node: {type: string, description: The node's name.}
                      countedUntil: {type: integer, description: A point of the node's meter clock.}
                      goneSince: {type: string, format: date-time, description: When its NodeUsage was found deleted. The entry is kept for a week.}
