# For Talos. Untested. It enforces Pod Security, so label the namespace first:
#   kubectl label namespace nodeledger pod-security.kubernetes.io/enforce=privileged
kubelet:
  configFrom: configz  # the file is not in the kubelet's folder; before Kubernetes 1.33, also set allowNodesProxy
