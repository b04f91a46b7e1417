"""The quota ledger against a live cluster, and against its real quota controller."""

import random

from harness import amount, binary, eventually, named
from harness.api import path_of
from harness.objects import KOORDINATOR_CRD, container, elastic_quota, manifest, pod, resource_quota

COMPUTE = ["requests.cpu", "limits.cpu", "requests.memory", "limits.memory"]
OTHER = ["count/pods", "requests.ephemeral-storage", "limits.ephemeral-storage", "requests.example.com/gpu"]
SCOPES = {
    "all": {},
    "best-effort": {"scopes": ["BestEffort"]},
    "terminating": {"scopes": ["Terminating"]},
    "urgent": {"scopeSelector": {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["urgent"]}]}},
}


def random_container(dice, name, sidecar=False):
    requests, limits = {}, {}
    for resource, unit in (("cpu", "m"), ("memory", "Mi"), ("ephemeral-storage", "k")):
        size = dice.randint(1, 900)
        if dice.random() < 0.5:
            requests[resource] = f"{size}{unit}"
        if dice.random() < 0.5:
            limits[resource] = f"{size + dice.choice([0, 100])}{unit}"
    if dice.random() < 0.2:
        limits["example.com/gpu"] = dice.randint(1, 4)
    return container(name, requests, sidecar, **limits)


def random_pod(dice, name, space):
    if dice.random() < 0.1:
        return pod(name, namespace=space)
    choices = {"runtimeClassName": "heavy", "priorityClassName": "urgent", "activeDeadlineSeconds": 600,
               "resources": {"limits": {"cpu": "20", "memory": "20Gi"}}}
    spec = {field: value for field, value in choices.items() if dice.random() < 0.25}
    spec["initContainers"] = [random_container(dice, f"i{i}", dice.random() < 0.5) for i in range(dice.randint(0, 3))]
    return pod(name, *(random_container(dice, f"c{i}") for i in range(dice.randint(1, 3))), namespace=space, **spec)


def test_random_pods_cost_what_the_real_controller_charges(api, node):
    dice = random.Random(4)
    classes = [
        manifest("node.k8s.io/v1", "RuntimeClass", "heavy", handler="runc", overhead={"podFixed": {"cpu": "250m", "memory": "120Mi"}}),
        manifest("scheduling.k8s.io/v1", "PriorityClass", "urgent", value=9),
    ]
    api.ensure(*classes)
    pods, quotas = [], []
    for space in (api.add_namespace(f"random-{number}") for number in range(30)):
        for number in range(5):
            pods.append(random_pod(dice, f"p{number}", space))
            api.create(pods[-1])
            if dice.random() < 0.15:
                pods[-1]["status"] = {"phase": dice.choice(["Succeeded", "Failed"])}
                api.patch(path_of(pods[-1]) + "/status", {"status": pods[-1]["status"]})
        for name, scope in SCOPES.items():
            keys = ["pods"] + (COMPUTE if name != "best-effort" else []) + (OTHER if name == "all" else [])
            quotas.append(resource_quota(space, name, dict.fromkeys(keys, "1P"), **scope))
    api.ensure(*quotas)
    api.run("controllers", "resourcequota")
    eventually(lambda: all(q["status"].get("used") for q in api.get("/api/v1/resourcequotas")["items"]), seconds=120)

    theirs = {
        (q["metadata"]["namespace"], q["metadata"]["name"], key): amount(used)
        for q in api.get("/api/v1/resourcequotas")["items"]
        for key, used in q["status"]["used"].items()
    }
    node.objects = classes + pods + quotas
    for dump in (binary.dump(*node.flags, "--kubeconfig", api.kubeconfig), node.dump()):  # as stored, and as written
        ours = {(q["namespace"], q["name"], key): amount(r["used"]) for q in dump["quotas"] for key, r in q["resources"].items()}
        assert ours == theirs
        assert dump["findings"] == []


def test_a_system_is_absent_until_it_is_installed(api, node):
    assert binary.run("check", "--kubeconfig", api.kubeconfig).returncode == 0
    api.ensure(KOORDINATOR_CRD, elastic_quota("orphan", {"cpu": "1"}, parent="gone"))
    result = binary.run("check", "--kubeconfig", api.kubeconfig)
    assert result.returncode == 1 and "missing-parent ElasticQuota/default/orphan" in result.stdout


def test_without_the_right_to_list_pods_use_is_unknown(api, space, node, proxy):
    api.create(resource_quota(space, "blind", {"cpu": "1"}))
    proxy.intercept = lambda _, path: path.startswith("/api/v1/pods") and (403, {"message": "forbidden"})
    quota = named(binary.dump(*node.flags, "--kubeconfig", proxy.kubeconfig)["quotas"], "blind")
    assert [quota["resources"]["cpu"][name] for name in ("allocatable", "used", "available")] == ["1", None, None]
