image:
  repository: localhost/nodeledger
  tag: dev
  digest: ""  # wins over the tag
  pullPolicy: IfNotPresent
  pullSecrets: []

# The config file of agent and aggregator: any flag, without its dashes. The values below win over it.
config: {}

# An uninstall deletes the NodeResourceTopologies that we wrote, unless another exporter is to take them over.
handOver: false

# An uninstall never removes a CRD.
crds:
  own: true
  topology: auto  # true, false, or auto: unless something else has installed it

# CPU use per zone on cgroup v2. Adds the capabilities BPF and PERFMON.
bpf:
  enabled: false
  sysAdmin: false  # SYS_ADMIN too, which Debian's kernels ask for unless kernel.perf_event_paranoid is 2 or less

# For quotas that opt in.
enforcement:
  cpu: false  # lets the agent write to the cgroup tree and to stateDir
  inherited: false  # lets the aggregator create ResourceQuotas
  dryRun: false
  stateDir: /var/lib/nodeledger  # on the host, for the originals of caps. Change it only while cpu is false

# /metrics names every namespace's pods, use and bills.
metrics:
  auth: true  # HTTPS, and only for accounts that may get /metrics. With false, plain HTTP for anyone
  # A kubernetes.io/tls Secret for the name nodeledger, with ca.crt, against which the PodMonitor then verifies.
  # Without one, each pod signs its own certificate, as a kubelet does.
  tlsSecret: ""

kubelet:
  rootDir: /var/lib/kubelet
  # The checkpoints share that folder with every pod's secrets. With false, only the socket's folder is mounted, and
  # what init containers hold is published as free.
  checkpoints: true
  # Folders in it that are covered with an empty one. Each must exist on every node.
  hide: [pods, plugins, pki]
  # configz, or file for config.yaml in that folder. auto is configz, unless that would need nodes/proxy without leave.
  configFrom: auto
  port: 10250
  # Needs kubelets whose serving certificates the cluster has signed. The request never leaves the node.
  verifyTLS: false
  # Before Kubernetes 1.33, /configz takes the right nodes/proxy, which also runs commands in any container.
  allowNodesProxy: false

host:
  # Version 1 has a mount for each controller. Runtimes without recursive read-only mounts (containerd before 2.0) leave
  # them writable unless each is named here: ["cpu,cpuacct", cpuset, memory, hugetlb].
  cgroupV1Controllers: []

# Lets each agent write only its own node's objects, and the aggregator create only its own Lease and ResourceQuotas.
# It is left out before Kubernetes 1.30, and for agents that run as systemd units before 1.31.
admissionPolicy: true

agent:
  enabled: true  # false where the agents run as systemd units; their account may then withdraw its node's objects
  topology: true  # false leaves the NodeResourceTopology to another exporter
  shadow: false  # write nothing, and compare with that exporter
  port: 9846
  extraArgs: []
  extraEnv: []
  resources:
    requests: {cpu: 5m, memory: 24Mi}
    limits: {memory: 128Mi}
  priorityClassName: system-node-critical
  nodeSelector: {kubernetes.io/os: linux}
  tolerations: [{operator: Exists}]
  affinity: {}
  podLabels: {}
  podAnnotations: {}
  maxUnavailable: 10%

aggregator:
  enabled: true
  replicas: 2  # one leads, and the other only looks at the Lease
  port: 9846
  extraArgs: []
  extraEnv: []
  resources:  # the requests suit 500 nodes, and the limit 5,000
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 512Mi}
  priorityClassName: system-cluster-critical
  nodeSelector: {kubernetes.io/os: linux}
  tolerations: []
  affinity: {}
  podLabels: {}
  podAnnotations: {}

# The first two are for the Prometheus Operator, and the dashboard for Grafana's sidecar.
monitoring:
  podMonitor: false
  alerts: false
  dashboard: false
  interval: 60s
  labels: {}

openshift:
  enabled: false  # a SecurityContextConstraints for the agent, and no fixed user for the others
  seLinuxType: spc_t  # ordinary containers may not touch the kubelet's files
