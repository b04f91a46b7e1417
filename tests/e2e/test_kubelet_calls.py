"""The agent spares the kubelet the calls that could tell it nothing, and makes all the others."""

import pytest

from harness import GI, eventually, throughout, triples
from harness.api import path_of
from harness.objects import container, pod

pytestmark = pytest.mark.threads

NIC = "example.com/nic"
HELD = {"cpus": [4, 5], "memory": [("memory", GI, [1])]}


@pytest.fixture
def launch(api, live_node, start):
    def settled():
        agent = start(*live_node.flags, "--kubeconfig", api.agent_kubeconfig, "--interval=0s", "--usage-interval=0s")
        eventually(agent.is_ready)
        return agent

    return settled


@pytest.fixture
def free(api, node):
    return lambda resource="cpu": triples(api.topology(node.name), resource)[1].split("/")[2]


@pytest.fixture
def bound(api, node):
    """A pod that the scheduler has bound, and that the kubelet has yet to admit."""
    return api.create(pod(f"new-{node.name}", container(cpu=2, memory="1Gi"), nodeName=node.name))


def allocate(node, bound, held):
    node.listed["default", bound["metadata"]["name"]] = node.checkpointed[bound["metadata"]["uid"]] = {"main": held}


def write_only(node, *names):
    """The stand-in's own checkpoint() also writes that of the devices, which a pod without any leaves alone."""
    real, node.state = node.state, node.root / "drafts"
    node.checkpoint()
    drafts, node.state = node.state, real
    for name in names:
        (drafts / name).rename(real / name)


def acknowledge(api, bound):
    api.patch(path_of(bound) + "/status", {"status": {"startTime": "2026-01-01T00:00:00Z"}})


def test_an_admission_is_published_without_a_call_and_checked_when_the_kubelet_reports_it(api, node, bound, launch, free):
    agent = launch()
    calls = node.calls.total()
    allocate(node, bound, HELD)
    write_only(node, "cpu_manager_state", "memory_manager_state")
    eventually(lambda: (free(), free("memory")), ("2", "7Gi"))
    assert node.calls.total() == calls
    acknowledge(api, bound)
    eventually(node.calls.total, calls + 1)
    assert agent.log.count("updated the NodeResourceTopology") == 1


def test_an_admission_that_no_checkpoint_records_is_published_when_the_kubelet_reports_it(api, node, bound, launch, free):
    launch()
    allocate(node, bound, HELD)
    acknowledge(api, bound)
    eventually(free, "2")


def test_cpus_that_no_memory_follows_are_published(node, bound, launch, free):
    launch()
    allocate(node, bound, {"cpus": [4, 5]})
    write_only(node, "cpu_manager_state")
    eventually(free, "2")


def test_checkpoints_count_for_nothing_once_their_kubelet_has_died(node, bound, launch, free):
    agent = launch()
    node.stop_kubelet()
    allocate(node, bound, HELD)
    write_only(node, "cpu_manager_state", "memory_manager_state")
    agent.logs("cannot reach the kubelet")
    throughout(free, "4", 0.5)


def test_a_dead_device_plugin_is_noticed_through_the_node(api, node, launch):
    node.allocatable["devices"] = [(NIC, "d0", [1]), (NIC, "d1", [1])]
    node.checkpoint()
    api.patch(f"/api/v1/nodes/{node.name}/status", {"status": {"capacity": {NIC: "2"}, "allocatable": {NIC: "2"}}})
    launch()
    assert triples(api.topology(node.name), NIC) == [None, "2/2/2"]
    node.allocatable["devices"].pop()
    api.patch(f"/api/v1/nodes/{node.name}/status", {"status": {"allocatable": {NIC: "1"}}})
    eventually(lambda: triples(api.topology(node.name), NIC), [None, "1/1/1"])
