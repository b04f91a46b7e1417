apiVersion: apps.cozystack.io/v1alpha1
kind: Tenant
metadata: {name: a, namespace: tenant-root}
spec: {resourceQuotas: &budget {cpu: 10, memory: 10Gi}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: q, namespace: tenant-a}
spec:
  hard: &hard {limits.cpu: 2, pods: "3"}
  scopes: [NotTerminating]
status: {used: {<<: *hard}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: l, namespace: tenant-a}
spec: {limits: [{type: Container, default: {cpu: 1}}]}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: r}
overhead: {podFixed: {cpu: 250m}}
---
apiVersion: v1
kind: Pod
metadata: {name: p, namespace: tenant-a}
spec: {nodeName: node-1, runtimeClassName: r, containers: [{name: c}]}
