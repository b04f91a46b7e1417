"""The objects of Kueue, Volcano, OpenShift and Capsule, in few words."""

import os
from pathlib import Path

import yaml

from harness.objects import container, loose_crd, manifest, pod

KUEUE = "kueue.x-k8s.io"
VOLCANO = "scheduling.volcano.sh"
VOLCANO_QUEUE = f"Queue.{VOLCANO}/"
CAPSULE_TENANT = "Tenant.capsule.clastix.io/"
# A folder with the projects' own CRDs in crds/, and Kueue's test values in kueue-available.jsonl.
UPSTREAM = Path(os.environ["UPSTREAM_QUEUES"]) if os.environ.get("UPSTREAM_QUEUES") else None
KINDS = {
    f"{KUEUE}/v1beta2": ["ClusterQueue", "Cohort", "LocalQueue", "ResourceFlavor"],
    f"{VOLCANO}/v1beta1": ["Queue", "PodGroup"],
    "quota.openshift.io/v1": ["ClusterResourceQuota"],
    "capsule.clastix.io/v1beta2": ["Tenant", "GlobalResourceQuota"],
}


def crds(wanted):
    """Of one API group. They are the project's own if UPSTREAM_QUEUES is set."""
    (api_version,) = [each for each in KINDS if each.startswith(wanted + "/")]
    for kind in KINDS[api_version]:
        plural = kind.lower() + "s"
        if UPSTREAM:
            yield yaml.safe_load((UPSTREAM / f"crds/{wanted}_{plural}.yaml").read_text())
        else:
            crd = loose_crd(wanted, kind, plural, api_version.split("/")[1])
            crd["spec"]["scope"] = "Namespaced" if kind in ("LocalQueue", "PodGroup") else "Cluster"
            yield crd


def resource_groups(flavors):
    """`flavors` maps names to their resources. Each of those has a nominal quota, or a dictionary of fields."""
    flavors = flavors or {}
    listed = [{"name": flavor, "resources": [{"name": name} | (fields if isinstance(fields, dict) else {"nominalQuota": fields}) for name, fields in resources.items()]}
              for flavor, resources in flavors.items()]
    return [{"coveredResources": list(next(iter(flavors.values()))), "flavors": listed}] if flavors else []


def cpus(nominal, borrows=None, lends=None):
    fields = {"nominalQuota": nominal, "borrowingLimit": borrows, "lendingLimit": lends}
    return {"f": {"cpu": {name: str(value) for name, value in fields.items() if value is not None}}}


def reserving(reserved):
    """`reserved` maps flavors to amounts by resource, or is so many CPUs of the flavor f."""
    flavors = reserved if isinstance(reserved, dict) else {"f": {"cpu": reserved}}
    listed = [{"name": flavor, "resources": [{"name": name, "total": str(total)} for name, total in amounts.items()]} for flavor, amounts in flavors.items()]
    return {} if reserved is None else {"status": {"flavorsReservation": listed}}


def cohort(name, flavors=None, parent=None):
    return manifest(f"{KUEUE}/v1beta2", "Cohort", name, spec={"resourceGroups": resource_groups(flavors)} | ({"parentName": parent} if parent else {}))


def cluster_queue(name, flavors, parent=None, reserved=None, **spec):
    spec = {"resourceGroups": resource_groups(flavors), "namespaceSelector": {}} | ({"cohortName": parent} if parent else {}) | spec
    return manifest(f"{KUEUE}/v1beta2", "ClusterQueue", name, spec=spec, **reserving(reserved))


def local_queue(space, name, queue, reserved=None):
    return manifest(f"{KUEUE}/v1beta2", "LocalQueue", name, space, spec={"clusterQueue": queue}, **reserving(reserved))


def admitted(local, cluster=None):
    """The labels that Kueue puts on a pod."""
    return {f"{KUEUE}/local-queue-name": local} | ({f"{KUEUE}/cluster-queue-name": cluster} if cluster else {})


def volcano_queue(name, parent=None, guarantee=None, **spec):
    spec |= ({"parent": parent} if parent else {}) | ({"guarantee": {"resource": guarantee}, "deserved": spec.get("deserved", guarantee)} if guarantee else {})
    return manifest(f"{VOLCANO}/v1beta1", "Queue", name, spec=spec)


def pod_group(space, name, queue):
    return manifest(f"{VOLCANO}/v1beta1", "PodGroup", name, space, spec={"queue": queue, "minMember": 1})


def in_group(name):
    """The annotations of a pod in that PodGroup."""
    return {"scheduling.k8s.io/group-name": name}


def cluster_resource_quota(name, hard, labels=None, annotations=None, used=None, **quota):
    selector = {"labels": {"matchLabels": labels} if labels else None, "annotations": annotations}
    members = [{"namespace": space, "status": {"used": amounts}} for space, amounts in (used or {}).items()]
    status = {"status": {"total": {}, "namespaces": members}} if used else {}
    return manifest("quota.openshift.io/v1", "ClusterResourceQuota", name, spec={"selector": selector, "quota": {"hard": hard} | quota}, **status)


def capsule_tenant(name, hard, spaces, scope="Tenant"):
    spec = {"owners": [{"kind": "User", "name": "owner"}], "resourceQuotas": {"scope": scope, "items": [{"hard": hard}]}}
    return manifest("capsule.clastix.io/v1beta2", "Tenant", name, spec=spec, status={"namespaces": spaces, "size": len(spaces), "state": "Active"})


def rendered(space, tenant, hard, used=None, **of_tenant):
    """The ResourceQuota that Capsule makes. `of_tenant` has the annotated figures, such as whole_hard."""
    labels = {"projectcapsule.dev/tenant": tenant, "capsule.clastix.io/resource-quota": "0"}
    annotations = {f"quota.capsule.clastix.io/{which.removeprefix('whole_')}-{key}": value for which, amounts in of_tenant.items() for key, value in amounts.items()}
    return manifest("v1", "ResourceQuota", f"capsule-{tenant}-0", space, labels, annotations, spec={"hard": hard}, **({"status": {"used": used}} if used else {}))


def global_quota(name, hard, *selectors):
    return manifest("capsule.clastix.io/v1beta2", "GlobalResourceQuota", name, spec={"namespaceSelectors": [{"matchLabels": each} for each in selectors], "quota": {"hard": hard}})


def asking(name, space, labels=None, annotations=None, **requests):
    return pod(name, container(requests={key: str(value) for key, value in requests.items()}), namespace=space, labels=labels, annotations=annotations)
