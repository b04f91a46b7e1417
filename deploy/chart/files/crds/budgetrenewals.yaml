apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: budgetrenewals.nodeledger.io
spec:
  group: nodeledger.io
  scope: Cluster
  names: {kind: BudgetRenewal, plural: budgetrenewals, singular: budgetrenewal, categories: [nodeledger]}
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
            Renews the budgets in all NodeBudgets with one write. There is one, named cluster, and the aggregator writes
            it only while some node has a budget.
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
                lifetimeMillis: {type: integer, description: How long the budgets last from when an agent sees a new serial.}
                except:
                  type: array
                  x-kubernetes-list-type: atomic
                  items: {type: string}
                  description: The nodes whose budget is not renewed, because the aggregator has not been able to replace it.
