"""Kueue, Volcano, OpenShift and Capsule on a real API server, with real agents and the chart's rights."""

import json

import pytest
import yaml

from harness import amount, binary, eventually, throughout
from harness.api import LEASE, OWN, path_of
from harness.objects import manifest, namespace, resource_quota
from harness.queues import (
    CAPSULE_TENANT, KUEUE, VOLCANO, VOLCANO_QUEUE, admitted, asking, capsule_tenant, cluster_queue, cluster_resource_quota, cpus, crds, global_quota, in_group,
    local_queue, pod_group, rendered, volcano_queue,
)


def create(api, *items):
    """With the status that its controller would write."""
    for item in items:
        stored = api.create(item)
        if "status" in item and stored.get("status") != item["status"]:
            api.patch(path_of(item) + "/status", {"status": item["status"]})


def whole(api, quota):
    return {each["status"]["quota"]: each["status"] for each in api.get(f"{OWN}/clusterquotausages")["items"]}[quota]


def uses(status, right):
    eventually(lambda: status()["usage"]["cpu"] and amount(status()["usage"]["cpu"]) == pytest.approx(right, rel=0.1))


def holding(status):
    return {each["type"] for each in status["conditions"] if each["status"] == "True"}


def shows_only_its_own(api, space):
    written = json.dumps([api.get(path)["items"] for path in (f"/api/v1/namespaces/{space}/events", f"{OWN}/namespaces/{space}/quotausages")])
    assert '"pod": "own"' in written and "secret" not in written


def ask(api, *arguments, kubeconfig=None, **options):
    result = binary.run(*arguments, "--kubeconfig", kubeconfig or api.add_operator(), **options)
    return result.stdout + result.stderr


def team(api, space, labels):
    """Gives the namespace these labels and a neighbour, which it returns."""
    other = api.add_namespace("secret-" + space)
    for name in (space, other):
        api.patch(path_of(namespace(name)), {"metadata": {"labels": labels}})
    return other


def test_kueue_is_picked_up_measured_and_dropped(api, space, busy_node, start_aggregator, tmp_path):
    aggregator = start_aggregator()
    aggregator.logs("leading")
    eventually(aggregator.is_ready)
    other = team(api, space, {})
    api.ensure(*crds(KUEUE))
    create(api, cluster_queue("a", cpus(1), "research", 3), cluster_queue("b", cpus(4), "research", 0), local_queue(space, "main", "a", 1), local_queue(other, "main", "a", 2))
    node = busy_node([(asking("own", space, admitted("main", "a"), cpu=1), 0.5), (asking("outside", space, cpu="10m"), 0.3)])
    busy_node([(asking("secret", other, admitted("main"), cpu=2), 2.5)])
    uses(lambda: whole(api, "Cohort/research"), 3)
    uses(lambda: whole(api, "ClusterQueue/a"), 3)
    uses(lambda: api.usage(space, "main"), 0.5)
    queue = whole(api, "ClusterQueue/a")
    assert [queue["resources"]["cpu@f"][name] for name in ("allocatable", "used", "available", "boundBy")] == ["5", "3", "2", "Cohort/research"]
    # It uses three times its nominal quota.
    throughout(lambda: holding(whole(api, "ClusterQueue/a")), set(), 4)
    shows_only_its_own(api, space)
    assert aggregator.metrics()['quota_ceiling_cpu_cores{kind="ClusterQueue",namespace="",quota="a"}'] == 5

    assert "ClusterQueue/a" in ask(api, "quotas", "-A") and "ClusterQueue/a" in ask(api, "explain", f"{space}/own")
    new = yaml.safe_dump(asking("new", space, {f"{KUEUE}/queue-name": "main"}, cpu=3))
    waits = "cpu@f has 2 available under Cohort/research"
    assert waits in ask(api, "fit", "-f", "-", input=new)
    ask(api, "capture", tmp_path / "all.tar.gz")
    assert waits in binary.run("fit", "-f", "-", "--from", tmp_path / "all.tar.gz", input=new).stdout
    assert node.agent.is_ready()

    for crd in crds(KUEUE):
        api.delete(crd)
    eventually(lambda: api.get(f"{OWN}/clusterquotausages")["items"] + api.get(f"{OWN}/quotausages")["items"], [], 60)
    assert aggregator.is_ready()


def test_volcano_is_measured_through_its_pod_groups(api, space, busy_node, start_aggregator):
    api.ensure(*crds(VOLCANO))
    other = team(api, space, {})
    create(api, volcano_queue("research", capability={"cpu": 8}), volcano_queue("vision", "research", capability={"cpu": 4}, deserved={"cpu": 1}),
           pod_group(space, "train", "vision"), pod_group(other, "train", "vision"))
    busy_node([(asking("own", space, None, in_group("train"), cpu=1), 0.5), (asking("secret", other, None, in_group("train"), cpu=2), 2)])
    start_aggregator("--volcano-queues=tree")
    uses(lambda: whole(api, VOLCANO_QUEUE + "research"), 2.5)
    uses(lambda: api.usage(space, "vision"), 0.5)
    assert whole(api, VOLCANO_QUEUE + "vision")["resources"]["cpu"]["available"] == "1"
    throughout(lambda: "OverCeiling" in holding(whole(api, VOLCANO_QUEUE + "vision")), False, 4)
    shows_only_its_own(api, space)
    new = asking("new", space, None, in_group("train"), cpu=2)
    assert f"{VOLCANO_QUEUE}vision has 1 of cpu available" in ask(api, "fit", "-f", "-", input=yaml.safe_dump(new))


def test_openshift_is_measured_across_its_namespaces(api, space, busy_node, start_aggregator):
    api.ensure(*crds("quota.openshift.io"))
    other = team(api, space, {"team": "shop"})
    create(api, cluster_resource_quota("shop", {"requests.cpu": "2"}, {"team": "shop"}))
    busy_node([(asking("own", space, cpu="500m"), 0.5), (asking("secret", other, cpu=1), 3)])
    start_aggregator()
    uses(lambda: whole(api, "ClusterResourceQuota/shop"), 3.5)
    uses(lambda: api.usage(space, "shop"), 0.5)
    eventually(lambda: "OverCeiling" in holding(whole(api, "ClusterResourceQuota/shop")))
    assert api.usage(space, "shop")["resources"]["requests.cpu"]["available"] == "500m"
    shows_only_its_own(api, space)
    assert api.events("default", "shop") == []
    new = yaml.safe_dump(asking("new", space, cpu=1))
    assert "ClusterResourceQuota/shop" in ask(api, "fit", "-f", "-", input=new)

    api.patch(path_of(namespace(other)), {"metadata": {"labels": {"team": None}}})
    uses(lambda: whole(api, "ClusterResourceQuota/shop"), 0.5)
    eventually(lambda: api.get(f"{OWN}/namespaces/{other}/quotausages")["items"], [])


def test_capsule_is_measured_against_the_tenants_budget(api, space, busy_node, start_aggregator):
    api.ensure(*crds("capsule.clastix.io"))
    other = team(api, space, {"capsule.clastix.io/tenant": "oil"})
    busy_node([(asking("own", space, cpu=2), 0.5), (asking("secret", other, cpu=4), 1)])
    create(api, capsule_tenant("oil", {"requests.cpu": "10"}, [space, other]), rendered(space, "oil", {"requests.cpu": "6"}), rendered(other, "oil", {"requests.cpu": "8"}),
           global_quota("gas", {"requests.cpu": "7"}, {"capsule.clastix.io/tenant": "oil"}))
    start_aggregator()
    for quota in (CAPSULE_TENANT + "oil", "GlobalResourceQuota/gas"):
        uses(lambda quota=quota: whole(api, quota), 1.5)
    uses(lambda: api.usage(space, "oil"), 0.5)
    assert [api.usage(space, name)["resources"]["requests.cpu"]["available"] for name in ("oil", "gas")] == ["4", "1"]
    assert [each["metadata"]["name"] for each in api.get(f"{OWN}/namespaces/{space}/quotausages")["items"]] == ["gas", "oil"]
    shows_only_its_own(api, space)


def test_systems_that_are_absent_are_not_asked_for(api, space, proxy, start):
    for group in (KUEUE, VOLCANO):
        for crd in crds(group):
            api.delete(crd)
    asked = []
    proxy.intercept = lambda _, path: asked.append(path)
    api.create(resource_quota(space, "team", {"cpu": 1}))
    api.request("DELETE", LEASE)
    start("aggregate", "--kubeconfig", proxy.kubeconfig)
    eventually(lambda: api.usage(space, "team")["quota"])
    assert "team" in ask(api, "quotas", "-A", kubeconfig=proxy.kubeconfig)
    assert [path for path in asked if path.startswith((f"/apis/{KUEUE}", f"/apis/{VOLCANO}"))] == []


def test_a_version_that_is_not_known_is_a_finding_and_spoils_nothing_else(api, space, start_aggregator):
    crd = next(crds(KUEUE))
    crd["spec"]["versions"] = [crd["spec"]["versions"][-1] | {"name": "v7", "storage": True}]
    api.create(crd)
    api.create(resource_quota(space, "team", {"cpu": 1}))
    aggregator = start_aggregator()
    aggregator.logs("only in the version v7")
    eventually(lambda: api.usage(space, "team")["resources"]["cpu"]["available"], "1")
    assert "only in the version v7" in ask(api, "findings")
    job = manifest("batch/v1", "Job", "j", space, {f"{KUEUE}/queue-name": "main"}, spec={"template": {"spec": asking("", "", cpu="10m")["spec"] | {"restartPolicy": "Never"}}})
    assert "only in the version v7" in ask(api, "fit", "-f", "-", input=yaml.safe_dump(job))
    api.delete(crd)
