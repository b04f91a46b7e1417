# Rendered from deploy/chart by scripts/manifests. Change the chart, not this file.
---
# Lets an agent write only the objects of the node that its token is bound to. A pod's token is; for the systemd unit,
# make one with `kubectl create token nodeledger -n nodeledger --bound-object-kind Node --bound-object-name NAME`.
# Needs Kubernetes 1.30.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nodeledger-own-node
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [topology.node.k8s.io, nodeledger.io]
        apiVersions: ["*"]
        resources: [noderesourcetopologies, nodeusages]
        operations: [CREATE, UPDATE, DELETE]
  matchConditions:
    - name: is-the-agent
      expression: request.userInfo.username == "system:serviceaccount:nodeledger:nodeledger"
  validations:
    - expression: request.name in request.userInfo.?extra["authentication.kubernetes.io/node-name"].orValue([])
      message: an agent may write only the objects of the node that its token is bound to
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nodeledger-own-node
spec:
  policyName: nodeledger-own-node
  validationActions: [Deny]
