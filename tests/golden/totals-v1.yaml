# Version 1 of the stored totals, and of the batches in a NodeUsage. Every later release must continue from these.
apiVersion: nodeledger.io/v1alpha1
kind: UsageTotals
metadata: {name: cluster}
spec:
  version: 1
  revision: 7
  asOf: "2026-12-29T00:00:00Z"
  writer: 0badcafe
  pages: []
  accounts:
    - {id: Namespace/golden, uid: NAMESPACE-UID, since: "2026-12-01T00:00:00Z"}
    - id: ResourceQuota/golden/team
      since: "2026-12-01T00:00:00Z"
      cpuSeconds: "100.250"
      podSeconds: "200"
      requestedCpuSeconds: "300"
      memoryByteSeconds: "400"
      requestedMemoryByteSeconds: "500"
      pinnedCpuSeconds: "600"
      memoryGapSeconds: "700"
      deviceSeconds: {example.com/gpu: "800"}
  cursors:
    - {node: golden, countedUntil: 60000}
---
apiVersion: nodeledger.io/v1alpha1
kind: NodeUsage
metadata: {name: golden}
spec:
  heartbeatSeconds: 70
  meter:
    version: 1
    writer: 0badcafe
    boot: 6b1e3a52-7c1d-4b0e-9d55-0f6f3c1c2a77
    uptimeMillis: 120000
    counters: {2b43bd30-0b55-4452-9673-0ad6ef917c0a: 10500}
    nodeCounter: 10500
    surplusMillis: 0
    sealed:
      - {from: 0, to: 60000, unattributedMillis: 0, groups: [{namespaces: {golden: [9000]}}]}
      - from: 60000
        to: 120000
        unattributedMillis: 0
        groups:
          - priorityClass: high
            namespaces: {golden: [1500, 2000, 3000, 4, 5, 6000, 7000]}
            devices: {golden: {example.com/gpu: 8000}}
    open: {from: 120000, to: 120000, unattributedMillis: 0, groups: []}
