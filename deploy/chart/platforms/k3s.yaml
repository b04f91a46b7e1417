# For k3s and RKE2. Untested.
kubelet:
  hide: [pods, plugins]  # the kubelet's keys are elsewhere
  configFrom: configz  # there is no config.yaml; before Kubernetes 1.33, also set allowNodesProxy
