"""What an uninstall runs, under the roles that we ship for it."""

import pytest

from harness import binary, eventually
from harness.api import LEASE, OWN, TOPOLOGIES, load, path_of
from harness.objects import manifest, pod, resource_quota


@pytest.fixture
def published(api, new_node, start):
    """Makes a node whose agent has written both objects and stopped."""

    def make():
        node = new_node().start_kubelet()
        api.register(node.name)
        agent = start(*node.flags, "--kubeconfig", api.agent_kubeconfig)
        eventually(lambda: stored(api, node), (True, True))
        agent.stop()
        return node

    return make


def stored(api, node):
    return bool(api.topology(node.name)), bool(api.get(f"{OWN}/nodeusages/{node.name}"))


@pytest.fixture(scope="module")
def withdraw_all(api):
    api.ensure(*load("deploy/withdraw.yaml"))
    kubeconfig = api.kubeconfig_of("nodeledger", "nodeledger-withdraw")
    return lambda *flags: binary.run("withdraw", "--all", "--kubeconfig", kubeconfig, *flags)


def test_a_node_that_may_not_delete_its_object_empties_it(api, published):
    node = published()
    result = binary.run("withdraw", *node.flags, "--kubeconfig", api.agent_kubeconfig)
    assert result.returncode == 2 and "cannot delete resource \"nodeusages\"" in result.stderr
    emptied = api.topology(node.name)
    assert (emptied["zones"], emptied["attributes"], emptied.get("topologyPolicies")) == ([], [], None)


def test_a_node_withdraws_its_own_objects_and_no_others(api, published):
    node, other = published(), published()
    role = load("deploy/rbac-host.yaml")
    api.ensure(*role)
    try:
        eventually(lambda: binary.run("withdraw", "--hand-over", *node.flags, "--kubeconfig", api.agent_kubeconfig).returncode, 0)
        assert stored(api, node) == (True, False)
        for expected in (f"deleted NodeResourceTopology {node.name}\n", ""):
            result = binary.run("withdraw", *node.flags, "--kubeconfig", api.agent_kubeconfig)
            assert (result.returncode, result.stdout) == (0, expected)
        assert (stored(api, node), stored(api, other)) == ((False, False), (True, True))
    finally:
        api.delete(role[-1])


def test_everything_of_ours_goes_and_nothing_else(api, space, published, start_aggregator, withdraw_all):
    ours, taken_over = published(), published()
    api.patch(f"{TOPOLOGIES}/{taken_over.name}", {"zones": [{"name": "node-0", "type": "Node"}]}, "another-exporter")
    team = api.create(resource_quota(space, "team", {"cpu": "1"}))
    aggregator = start_aggregator()
    eventually(lambda: api.usage(space, "team") and api.get(f"{OWN}/usagetotals/cluster"))
    aggregator.stop()
    namesake = api.create(resource_quota("default", "nodeledger-inherited", {"services": "1"}))
    inherited = resource_quota(space, "nodeledger-inherited", {"cpu": "1"})
    inherited["metadata"]["labels"] = {"app.kubernetes.io/managed-by": "nodeledger"}
    api.create(inherited)

    assert withdraw_all("--hand-over").returncode == 0
    assert stored(api, ours) == (True, False)
    assert withdraw_all().returncode == 0
    assert (stored(api, ours), stored(api, taken_over)) == ((False, False), (True, False))
    assert (api.get(f"{OWN}/quotausages")["items"], api.get(path_of(inherited)), api.get(LEASE)) == ([], None, None)
    assert api.get(f"{OWN}/nodebudgets")["items"] == [] and api.get(f"{OWN}/usagetotals/cluster")
    assert api.get(path_of(team)) and api.get(path_of(namesake))


def test_an_uninstall_waits_for_the_release_of_each_node_that_enforced_and_tells_its_pods(api, space, withdraw_all):
    usages = [api.create(manifest("nodeledger.io/v1alpha1", "NodeUsage", mode.lower(), spec={"heartbeatSeconds": 70, "enforcement": mode})) for mode in ("On", "Off")]
    for name, reasons in {"capped": ["CpuCapLifted", "CpuCapped"], "lifted": ["CpuCapped", "CpuCapLifted"]}.items():
        subject = {"kind": "Pod", "namespace": space, "name": name, "uid": name}
        for reason in reasons:
            api.create(manifest("v1", "Event", f"{name}.{reason.lower()}", space, involvedObject=subject, reason=reason, source={"component": "nodeledger"}))

    def release_pod(code):
        ended = {"name": "main", "image": "i", "imageID": "", "ready": False, "restartCount": 1, "lastState": {"terminated": {"exitCode": code}}}
        api.start_pod(pod(f"release-{code}", namespace=api.add_namespace("nodeledger"), labels={"app.kubernetes.io/component": "release"}), "on", containerStatuses=[ended])

    release_pod(2)
    result = withdraw_all("--await-release=1s")
    assert (result.returncode, result.stderr) == (2, "nodeledger: caps may be left on node on: its release pod has not succeeded yet\n")
    assert api.get(path_of(usages[0])) and api.events(space, "capped")[-1] == "CpuCapped"

    release_pod(0)
    assert withdraw_all("--await-release=1s").returncode == 0
    assert api.get(f"{OWN}/nodeusages")["items"] == []
    assert (api.events(space, "capped")[2:], api.events(space, "lifted")[2:]) == (["CpuCapLifted"], [])
