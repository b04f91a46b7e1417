# For OpenShift and OKD. Untested.
openshift:
  enabled: true
kubelet:
  configFrom: configz  # the file is not in the kubelet's folder; before Kubernetes 1.33, also set allowNodesProxy
