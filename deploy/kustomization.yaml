# Three CRDs are left out, because `kubectl delete -k` must spare them: noderesourcetopologies, which the cluster may
# have already, and usagetotals and usagehistories, whose objects nothing could count again.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds/budgetrenewals.yaml
  - crds/clusterquotausages.yaml
  - crds/nodebudgets.yaml
  - crds/nodestates.yaml
  - crds/nodeusages.yaml
  - crds/quotausages.yaml
  - rbac.yaml
  - admission-policy.yaml
  - daemonset.yaml
  - aggregator.yaml
