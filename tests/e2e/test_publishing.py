"""The agent against a real API server, with the rights that we ship."""

import time

import grpc
import pytest

from harness import GI, attributes, eventually, throughout, triples
from harness.api import TOPOLOGIES, load, path_of
from harness.objects import container, manifest, pod

pytestmark = pytest.mark.threads

NIC = "example.com/nic"
EMPTY = ["4/3/3", "4/4/4"]
FOREIGN = {"zones": [{"name": "node-0", "type": "Node", "resources": [
    {"name": "cpu", "capacity": "4", "allocatable": "3", "available": "2"}]}]}


@pytest.fixture
def launch(api, live_node, start):
    # Without the timer, only events can explain an update.
    return lambda *flags: start(*live_node.flags, "--kubeconfig", api.agent_kubeconfig, "--interval=0s", *flags)


@pytest.fixture
def agent(launch):
    daemon = launch()
    eventually(daemon.is_ready)
    return daemon


@pytest.fixture
def cpus(api, node):
    return lambda: triples(api.topology(node.name))


@pytest.fixture
def version(api, node):
    return lambda: api.topology(node.name)["metadata"]["resourceVersion"]


def run_pinned(api, node, name="a", cpus=(4, 5)):
    created = api.start_pod(pod(f"{name}-{node.name}", container(cpu=len(cpus), memory="1Gi")), node.name)
    return node.admit(created, main={"cpus": cpus, "memory": [("memory", GI, [1])]})


def test_what_is_stored_is_what_the_dump_shows_and_the_node_owns_it(api, node, agent):
    stored = api.topology(node.name)
    dumped = node.topology()
    assert [stored[key] for key in ("zones", "attributes", "topologyPolicies")] == [
        dumped[key] for key in ("zones", "attributes", "topologyPolicies")
    ]
    uid = api.get(f"/api/v1/nodes/{node.name}")["metadata"]["uid"]
    assert stored["metadata"]["ownerReferences"] == [{"apiVersion": "v1", "kind": "Node", "name": node.name, "uid": uid}]


def test_it_follows_pods_as_they_come_and_go(api, node, agent, cpus):
    running = run_pinned(api, node)
    eventually(cpus, ["4/3/3", "4/4/2"])
    agent.logs("holds CPU 4-5")
    agent.logs("node-1 cpu available 4 -> 2")
    node.end(running)
    api.delete(running)
    eventually(cpus, EMPTY)


def register_plugin(node):
    node.allocatable["devices"] = [(NIC, "d0", [0])]
    checkpoint = node.state / "device-plugins/kubelet_internal_checkpoint"
    checkpoint.with_name("draft").write_text(checkpoint.read_text())
    checkpoint.with_name("draft").rename(checkpoint)


def test_a_late_device_plugin_appears(api, node, agent):
    register_plugin(node)
    eventually(lambda: triples(api.topology(node.name), NIC), ["1/1/1", None])


def test_a_device_plugin_that_starts_and_dies_between_two_updates_of_the_node_is_noticed(api, node, launch):
    api.patch(f"/api/v1/nodes/{node.name}/status", {"status": {"capacity": {NIC: "1"}, "allocatable": {NIC: "0"}}})
    eventually(launch().is_ready)
    register_plugin(node)
    eventually(lambda: triples(api.topology(node.name), NIC), ["1/1/1", None])
    time.sleep(1)  # for the scans that the checkpoint causes
    node.allocatable["devices"] = []
    eventually(lambda: triples(api.topology(node.name), NIC), [None, None])


def test_scans_of_an_unchanged_node_make_no_request_and_no_log_line(api, node, launch, proxy):
    for number in range(110):
        node.admit(api.start_pod(pod(f"idle-{number}"), node.name))
    agent = launch("--kubeconfig", proxy.kubeconfig, "--interval=50ms", "--usage-interval=0s")
    eventually(agent.is_ready)
    watched = lambda: sorted(path.split("?")[0].split("/")[-1] for _, path in proxy.requests if "watch=true" in path)
    eventually(watched, ["noderesourcetopologies", "nodes", "pods"])
    eventually(lambda: agent.metrics()['source_up{source="dra"}'], 1)
    eventually(lambda: agent.metrics()["node_state_writes_total"], 1)
    requests, log, scans = len(proxy.requests), agent.log, agent.metrics()["scans_total"]
    eventually(lambda: agent.metrics()["scans_total"] > scans + 30)
    assert (len(proxy.requests), agent.log) == (requests, log)
    assert len(watched()) == 3


def test_a_restarted_agent_leaves_a_right_object_untouched(agent, launch, version):
    before = version()
    assert agent.stop() == 0
    eventually(launch().is_ready)
    assert version() == before


def test_an_edit_is_repaired_and_others_labels_stay(api, node, agent, cpus):
    api.patch(f"{TOPOLOGIES}/{node.name}", FOREIGN | {"metadata": {"labels": {"team": "a"}}})
    eventually(cpus, EMPTY)
    assert api.topology(node.name)["metadata"]["labels"] == {"team": "a"}
    agent.logs("kubectl-patch changed it")


def test_a_deleted_object_comes_back(api, node, agent):
    first = api.must("DELETE", f"{TOPOLOGIES}/{node.name}")["details"]["uid"]
    eventually(lambda: api.topology(node.name)["metadata"]["uid"] != first)


def test_it_backs_off_from_another_writer_and_names_it(api, node, agent, cpus):
    for _ in range(4):
        eventually(cpus, EMPTY)
        api.patch(f"{TOPOLOGIES}/{node.name}", FOREIGN, manager="koordlet")
    agent.logs("koordlet keeps writing")
    throughout(cpus, ["4/3/2"], 1)
    assert not agent.is_ready()


def test_shadow_mode_reports_differences_and_writes_nothing(api, node, launch, version):
    api.create(manifest("topology.node.k8s.io/v1alpha2", "NodeResourceTopology", node.name, **FOREIGN))
    before = version()
    launch("--shadow").logs("node-0 cpu available: theirs 2, ours 3")
    assert version() == before
    findings = node.dump("--shadow", "--kubeconfig", api.kubeconfig)["findings"]
    assert "node-0 cpu available: theirs 2, ours 3" in [finding["message"] for finding in findings]


def test_publishing_can_be_switched_off(api, node, launch):
    eventually(launch("--no-publish").is_ready)
    assert api.topology(node.name) is None


def test_while_the_kubelet_is_away_or_starting_the_last_object_stays(api, node, agent, cpus, version):
    run_pinned(api, node)
    eventually(cpus, ["4/3/3", "4/4/2"])
    time.sleep(0.5)
    before, ready = version(), node.allocatable
    node.stop_kubelet()
    eventually(agent.is_ready, False)
    node.allocatable = {"cpus": []}
    node.start_kubelet()
    eventually(lambda: "still starting" in agent.get("/readyz")[1])
    assert agent.get("/healthz")[0] == 200
    node.allocatable = ready
    eventually(agent.is_ready)
    assert version() == before


def test_a_restarted_kubelets_configuration_is_read_again(api, node, agent):
    node.stop_kubelet()
    node.configure(topologyManagerPolicy="restricted")
    node.start_kubelet()
    eventually(lambda: attributes(api.topology(node.name))["topologyManagerPolicy"], "restricted")


def test_the_configuration_can_come_from_configz(api, node, launch, serve):
    url = serve({"/configz": {"kubeletconfig": {"topologyManagerPolicy": "best-effort", "topologyManagerScope": "pod"}}})
    launch("--kubelet-config-uri", url + "/configz")
    eventually(lambda: api.topology(node.name)["topologyPolicies"], ["BestEffortPodLevel"])


def test_a_socket_that_appears_late_is_named_once(node, launch, cpus):
    node.stop_kubelet()
    node.socket.unlink()
    agent = launch()
    eventually(lambda: agent.metrics()["scans_total"] > 4)
    assert agent.log.count("--podresources-socket") == 1
    node.start_kubelet()
    eventually(cpus, EMPTY)


@pytest.mark.parametrize(
    "tamper, cause",
    [
        (lambda reply, _: reply[:-3], "truncated"),
        (lambda reply, _: reply or b"\n\0" * 20_001, "more than 20,000 pods"),
        (lambda *_: bytes(65 << 20), "reply is larger than 64 MiB"),
        (lambda _, context: context.abort(grpc.StatusCode.UNIMPLEMENTED, "no"), "Kubernetes 1.23 or later"),
    ],
)
def test_a_bad_reply_publishes_nothing_until_it_mends(api, node, launch, cpus, tamper, cause):
    node.tamper, honest = tamper, node.tamper
    launch().logs(cause)
    assert api.topology(node.name) is None
    node.tamper = honest
    eventually(cpus, EMPTY)


def test_a_missing_cgroup_tree_costs_only_usage(node, launch, cpus):
    (node.cgroups / "kubepods").rmdir()
    agent = launch("--usage-interval=100ms")
    eventually(cpus, EMPTY)
    agent.logs("no kubepods cgroup")
    (node.cgroups / "kubepods").mkdir()
    agent.logs("cgroups: working again")


def test_a_node_that_registers_again_becomes_the_owner(api, node, agent):
    api.delete(manifest("v1", "Node", node.name))
    uid = api.register(node.name)["metadata"]["uid"]
    eventually(lambda: api.topology(node.name)["metadata"]["ownerReferences"][0]["uid"], uid)


def test_a_missing_right_is_named_and_picked_up_once_granted(api, space, launch, cpus):
    agent = launch("--kubeconfig", api.kubeconfig_of(space, "default"))
    agent.logs("grant this right")
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "nodeledger"}
    subjects = [{"kind": "ServiceAccount", "name": "default", "namespace": space}]
    api.create(manifest("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", space, roleRef=role, subjects=subjects))
    eventually(cpus, EMPTY)


def test_a_missing_crd_is_named_and_picked_up_once_installed(api, launch, cpus):
    (crd,) = load("deploy/crds/noderesourcetopologies.yaml")
    api.delete(crd)
    agent = launch()
    try:
        agent.logs("NodeResourceTopology CRD is not installed")
    finally:
        api.create(crd)
    eventually(cpus, EMPTY)
    assert agent.log.count("NodeResourceTopology CRD") == 1


def test_it_catches_up_after_the_api_server_restarts(api, node, agent, cpus):
    running = run_pinned(api, node)
    eventually(cpus, ["4/3/3", "4/4/2"])
    api.run("stop-api")
    try:
        eventually(agent.is_ready, False)
    finally:
        api.run("start-api")
    node.end(running)
    api.must("DELETE", path_of(running))
    eventually(cpus, EMPTY, seconds=90)
