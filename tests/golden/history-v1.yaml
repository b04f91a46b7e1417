# Version 1 of the history: a month, a closed day, and an open day in the totals. Every release must read it.
apiVersion: nodeledger.io/v1alpha1
kind: UsageHistory
metadata:
  name: month-2025-11-page-1
  labels: {nodeledger.io/month: 2025-11}
spec:
  version: 1
  period: 2025-11
  pages: 1
  edition: 1
  coveredSeconds: 2592000
  days: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30]
  page: 1
  rows: H4sIAAAAAAAAA22PuXLDIBCG32VrJQYhFETpFC4SpUnJUBBYK4wREB05xuN3TxGN7Hjc7rf/dQTvQCp4MT2O2VjcdCk4jKALCH6PIBUQWjLzZh3oAmyeWx+CH0EqTkVFCCGE6AJyciugglZnMuDHjOOE7vFCSwmrxfrSY5+Gnye/fUWbohtBKsq4aHhVNfW1TXvjuWbkoeKs4eXSxsf4P7DkTXmVtzN5xawuhVjol5nsO7qz/aLVBQxzjD52z2gu8N3fXl1ARnNofQjepgFHkIotddAcWr8FqThfD7vZDCZOiO6WxOGnt7j2OwJ+mz4HvLep33R5BnledNKnX7sIw47IAQAA
---
apiVersion: nodeledger.io/v1alpha1
kind: UsageHistory
metadata:
  name: day-2025-12-30-page-1
  labels: {nodeledger.io/month: 2025-12}
spec: {version: 1, period: '2025-12-30', pages: 1, edition: 1, coveredSeconds: 86400, page: 1, rows: H4sIAAAAAAAAA21QuVLDMBD9l60NkW1JkVWGIkUwDaXGhZAWo4ksKT44JpN/pzBxEqB9b9+1R3AWpIIn3eGQtMFVG73FAE0G3r0iSAUkL0r9Yiw0GZg01c57N4BU+boQhBBCmgxStAvOCV3wHg8TDiPahythSRk/H3TYxf5r5zbPaGKwA0hFWVEJKsril0X995TRkol8XQk6t3Ah3EYJTm+TtjpdBhSk4jP5oUfzhvbiLPhs2U8huNA+or4i7zihoskgod7XzntnYo8DSFX+fAP1vnYbkIqxBdhOutdhRLT/SSy+O4NLtSPgp+6Sx3sTu1WbJpDnKafm9A3WE0zOtgEAAA==}
---
apiVersion: nodeledger.io/v1alpha1
kind: UsageTotals
metadata: {name: cluster}
spec:
  version: 1
  revision: 7
  asOf: '2026-01-01T00:00:00Z'
  closedBefore: '2025-12-31T00:00:00Z'
  coveredUntil: '2026-01-01T00:00:00Z'
  days:
  - {version: 1, period: '2025-12-31', pages: 1, edition: 1, coveredSeconds: 86400, page: 1, rows: H4sIAAAAAAAAA21QuVLDMBD9l60NkW1JkVWGIkUwDaXGhZAWo4ksKT44JpN/pzBxEqB9b9+1R3AWpIIn3eGQtMFVG73FAE0G3r0iSAUkL0r9Yiw0GZg01c57N4BU+boQhBBCmgxStAvOCV3wHg8TDiPahythSRk/H3TYxf5r5zbPaGKwA0hFWVEJKsril0X995TRkol8XQk6t3Ah3EYJTm+TtjpdBhSk4jP5oUfzhvbiLPhs2U8huNA+or4i7zihoskgod7XzntnYo8DSFX+fAP1vnYbkIqxBdhOutdhRLT/SSy+O4NLtSPgp+6Sx3sTu1WbJpDnKafm9A3WE0zOtgEAAA==}
