apiVersion: v2
name: nodeledger
description: Publishes each node's NUMA zones for schedulers, and each quota's real use
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.23.0-0"
keywords: [numa, topology, quota]
