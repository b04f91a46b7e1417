apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: usagehistories.nodeledger.io
spec:
  group: nodeledger.io
  scope: Cluster
  names: {kind: UsageHistory, plural: usagehistories, singular: usagehistory}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Period, type: string, jsonPath: .spec.period}
        - {name: Pages, type: integer, jsonPath: .spec.pages}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          description: >-
            One page of what each quota and each namespace consumed on one day or in one month. nodeledger statement
            reads it. An uninstall leaves it in place.
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              x-kubernetes-map-type: atomic
              description: The aggregator creates it, and never changes it.
              properties:
                version: {type: integer, description: The version of the format.}
                period: {type: string, description: "A day such as 2027-01-31, or a month such as 2027-01, in UTC."}
                page: {type: integer, description: Counts from 1.}
                pages: {type: integer, description: How many pages the period has.}
                edition: {type: integer, description: A checksum that all pages of the period share.}
                coveredSeconds: {type: integer, description: The part of the period that an aggregator has counted.}
                days:
                  type: array
                  x-kubernetes-list-type: atomic
                  items: {type: integer}
                  description: The days of the month that are in it. Only a month has this.
                rows: {type: string, description: The rows as JSON that is gzipped and then written as base64.}
