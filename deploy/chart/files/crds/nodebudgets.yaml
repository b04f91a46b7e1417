apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodebudgets.nodeledger.io
spec:
  group: nodeledger.io
  scope: Cluster
  names: {kind: NodeBudget, plural: nodebudgets, singular: nodebudget, categories: [nodeledger]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Term, type: integer, jsonPath: .spec.term}
        - {name: Serial, type: integer, jsonPath: .spec.serial}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          description: >-
            What the aggregator tells one node's agent: the node's slice of each CPU ceiling that is being enforced, how
            far its reports are counted, and how often to report. It has the Node's name, and the NodeUsage owns it.
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              x-kubernetes-map-type: atomic
              description: Only the aggregator writes it.
              properties:
                term: {type: integer, description: Names the leader that wrote it. A later leader has a higher term.}
                serial: {type: integer, description: Rises with each write of that leader. An agent ignores a write that is older than one it has seen.}
                lifetimeMillis: {type: integer, description: After this long without a new serial or a renewal the agent lifts its caps.}
                countedUntil: {type: integer, description: The node's batches up to this point of its meter clock are in the UsageTotals.}
                reportPeriodMillis: {type: integer, description: The time between routine reports. It is set only in a cluster of over 500 nodes.}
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
