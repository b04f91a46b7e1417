"""Objects of the size that a production cluster has."""

import json

from harness.objects import ENFORCE, manifest, resource_quota
from harness.queues import KUEUE, VOLCANO, admitted, cluster_queue, in_group, local_queue, pod_group, volcano_queue

LONG_AGO = "2026-01-01T00:00:00Z"
GROUPS_PER_SPACE = 10


def node_name(number):
    return f"ip-10-0-{number:04}.eu-west-1.compute.internal"


def space_name(number):
    return f"team-payments-{number:05}"


def queue_name(number):
    return f"payments-{number:04}"


def node(number):
    images = [{"names": [f"images.example/team/service-{i}@sha256:{i:064x}", f"images.example/team/service-{i}:1.{i}"], "sizeBytes": 10**8} for i in range(30)]
    allocatable = {"cpu": "64", "memory": "256Gi", "pods": "110", "ephemeral-storage": "100Gi"}
    labels = {"kubernetes.io/hostname": node_name(number), "kubernetes.io/os": "linux"} | {f"feature.node.kubernetes.io/cpu-cpuid.F{i}": "true" for i in range(40)}
    conditions = [{"type": kind, "status": str(kind == "Ready"), "lastTransitionTime": LONG_AGO} for kind in ("MemoryPressure", "DiskPressure", "PIDPressure", "Ready")]
    return manifest("v1", "Node", node_name(number), None, labels, status={"allocatable": allocatable, "capacity": allocatable, "conditions": conditions, "images": images})


def quota(space, millicores, is_enforced):
    hard = {"requests.cpu": f"{millicores}m", "requests.memory": "200Gi", "limits.memory": "400Gi", "pods": "500", "services": "20", "requests.storage": "1Ti"}
    return resource_quota(space, "compute", hard, annotations={ENFORCE: "cpu"} if is_enforced else None)


def container(name, settings, cpu):
    return {
        "name": name,
        "image": f"images.example/team/{name}:2.7.1",
        "env": [{"name": f"UPSTREAM_{i}_ADDRESS", "value": f"https://upstream-{i}.payments.svc.cluster.local:8443"} for i in range(settings)],
        "ports": [{"name": name, "containerPort": 8000 + settings, "protocol": "TCP"}],
        "resources": {"requests": {"cpu": cpu, "memory": "256Mi"}, "limits": {"cpu": "2", "memory": "1Gi"}},
        "volumeMounts": [{"name": f"settings-{i}", "mountPath": f"/etc/settings/{i}"} for i in range(3)],
        "livenessProbe": {"httpGet": {"path": "/healthz", "port": 8000 + settings}},
    }


def pod(name, space, on_node, system=None, queue=None):
    """`queue` is its ClusterQueue or its PodGroup."""
    containers = [container("checkout", 20, "100m"), container("mesh-proxy", 14, "10m")]
    spec = {"nodeName": on_node, "priorityClassName": "production-default", "containers": containers, "terminationGracePeriodSeconds": 0,
            "volumes": [{"name": f"settings-{i}", "configMap": {"name": f"settings-{i}"}} for i in range(3)]}
    statuses = [{"name": each["name"], "ready": True, "restartCount": 0, "image": each["image"], "imageID": f"{each['image']}@sha256:{7:064x}",
                 "containerID": f"containerd://{i:064x}", "state": {"running": {"startedAt": LONG_AGO}}, "resources": each["resources"],
                 "allocatedResources": each["resources"]["requests"]} for i, each in enumerate(containers)]
    conditions = [{"type": kind, "status": "True", "lastTransitionTime": LONG_AGO} for kind in ("PodScheduled", "Initialized", "ContainersReady", "Ready")]
    status = {"phase": "Running", "qosClass": "Burstable", "startTime": LONG_AGO, "conditions": conditions, "containerStatuses": statuses}
    labels = {"app": "checkout", "pod-template-hash": "6c8d7f9b54"} | (admitted("main", queue) if system == KUEUE else {})
    return manifest("v1", "Pod", name, space, labels, in_group(queue) if system == VOLCANO else None, spec=spec, status=status)


def queue_of(space, place, users):
    """Of the pod at that place in a namespace. The first `users` namespaces use Kueue, and as many more use Volcano."""
    if space < users:
        return KUEUE, queue_name(space)
    return (VOLCANO, f"job-{place % GROUPS_PER_SPACE}") if space < 2 * users else (None, None)


def queues(users):
    """A ClusterQueue for each user of Kueue, twenty to a cohort, and a Queue for each ten users of Volcano."""
    flavors = {name: {"cpu": {"nominalQuota": "100", "borrowingLimit": "50"}, "memory": "400Gi", "nvidia.com/gpu": "8"} for name in ("on-demand", "spot")}
    for number in range(users):
        yield cluster_queue(queue_name(number), flavors, f"division-{number // 20}", {"spot": {"cpu": 16, "memory": "75Gi"}})
        yield local_queue(space_name(number), "main", queue_name(number), {"spot": {"cpu": 16, "memory": "75Gi"}})
        yield from (pod_group(space_name(users + number), f"job-{group}", queue_name(number // 10)) for group in range(GROUPS_PER_SPACE))
    for number in range(users // 10):
        yield volcano_queue(queue_name(number), None, {"cpu": "100"}, capability={"cpu": "2000", "memory": "8Ti"})


def with_managed_fields(item):
    """Adds about what the API server would."""

    def owned(value):
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return {"k:" + json.dumps(dict(list(each.items())[:1])): owned(each) for each in value}
        return {".": {}} | {f"f:{key}": owned(inner) for key, inner in value.items()} if isinstance(value, dict) else {}

    entries = [{"manager": part, "operation": "Update", "time": LONG_AGO, "fieldsV1": owned({part: item[part]})} for part in ("spec", "status")]
    return item | {"metadata": item["metadata"] | {"managedFields": entries}}
