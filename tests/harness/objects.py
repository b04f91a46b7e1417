"""Kubernetes objects, in few words."""

import yaml

from harness import TOP

ENFORCE = "nodeledger.io/enforce"
KOORDINATOR = "quota.scheduling.koordinator.sh/"
IS_PARENT = {KOORDINATOR + "is-parent": "true"}


def manifest(api_version, kind, name, namespace=None, labels=None, annotations=None, **fields):
    metadata = {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations}
    return {"apiVersion": api_version, "kind": kind, "metadata": {k: v for k, v in metadata.items() if v}, **fields}


def container(name="main", requests=None, sidecar=False, **limits):
    resources = {"limits": limits} | ({"requests": requests} if requests else {})
    return {"name": name, "image": "localhost/busybox:lab", "resources": resources} | (
        {"restartPolicy": "Always"} if sidecar else {}
    )


def pod(name, *containers, namespace="default", labels=None, annotations=None, **spec):
    spec = {"containers": list(containers) or [container()], "terminationGracePeriodSeconds": 0} | spec
    return manifest("v1", "Pod", name, namespace, labels, annotations, spec=spec)


def placed(item):
    """The pod, running on some other node."""
    return item | {"spec": item["spec"] | {"nodeName": "other"}, "status": {"phase": "Running"}}


def namespace(name, **metadata):
    return manifest("v1", "Namespace", name, **metadata)


def resource_quota(namespace, name, hard, used=None, annotations=None, **spec):
    status = {"status": {"used": used}} if used else {}
    return manifest("v1", "ResourceQuota", name, namespace, None, annotations, spec={"hard": hard} | spec, **status)


def elastic_quota(name, max, min=None, namespace="default", labels=None, annotations=None, **own_labels):
    """Koordinator's. Labels and annotations without a slash get its prefix."""

    def prefixed(entries):
        return {key if "/" in key else KOORDINATOR + key: value for key, value in entries.items()}

    labels, annotations = prefixed((labels or {}) | own_labels), prefixed(annotations or {})
    spec = {"max": max, "min": min or {}}
    return manifest("scheduling.sigs.k8s.io/v1alpha1", "ElasticQuota", name, namespace, labels, annotations, spec=spec)


def member(quota):
    """The labels that put a pod in a Koordinator quota."""
    return {KOORDINATOR + "name": quota}


def tenant(parent_namespace, name, budget):
    return manifest("apps.cozystack.io/v1alpha1", "Tenant", name, parent_namespace, spec={"resourceQuotas": budget})


def meter(*batches):
    """The spec.meter of a NodeUsage. Each batch is (from, to, {namespace: CPU-seconds}), with times in seconds."""
    sealed = [{"from": a * 1000, "to": b * 1000, "groups": [{"namespaces": {ns: [cpu * 1000] for ns, cpu in used.items()}}]} for a, b, used in batches]
    return {"version": 1, "sealed": sealed}


def loose_crd(group, kind, plural, version="v1alpha1"):
    """Stands in for another project's CRD. It keeps any field."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": plural},
        "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
    }
    approval = {"api-approved.kubernetes.io": "unapproved, for tests"}
    return manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", None, None, approval, spec=spec)


KOORDINATOR_CRD = yaml.safe_load((TOP / "tests/lab/scenarios/elastic-quota-crd.yaml").read_text())
TENANT_CRD = loose_crd("apps.cozystack.io", "Tenant", "tenants")
