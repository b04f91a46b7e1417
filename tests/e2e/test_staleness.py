"""The published topology is never out of date in silence."""

import os
import re
import shutil
import threading
import time
from pathlib import Path

import pytest

from harness import eventually, expand, throughout, triples
from harness.api import TOPOLOGIES, path_of
from harness.host import write
from harness.objects import container, manifest, pod

pytestmark = pytest.mark.threads


@pytest.fixture
def pin(api, space, live_node):
    def admit(name, cpus, **more):
        return live_node.admit(api.start_pod(pod(name, container(cpu=len(cpus), memory="1Gi"), namespace=space), live_node.name), main={"cpus": cpus}, **more)

    return admit


@pytest.fixture
def launch(api, live_node, start):
    """Without the timer, so that recovery cannot be a matter of waiting for it."""

    def ready(*flags, kubeconfig=api.agent_kubeconfig):
        agent = start(*live_node.flags, "--kubeconfig", kubeconfig, "--interval=0s", *flags)
        eventually(agent.is_ready)
        return agent

    return ready


@pytest.fixture
def free(api, node):
    """The published available CPUs of each zone."""
    return lambda: [int(zone.split("/")[2]) for zone in triples(api.topology(node.name))]


def test_our_own_write_whose_reply_was_lost_is_no_rivals(api, node, proxy, launch, pin, free):
    agent = launch(kubeconfig=proxy.kubeconfig)
    api.patch(f"{TOPOLOGIES}/{node.name}", {"metadata": {"annotations": {"team": "a"}}}, "some-controller")
    lost = []
    proxy.replace_reply = lambda method, path: method == "PATCH" and TOPOLOGIES in path and (lost.append(path), (504, {"message": "timeout"}))[1]
    for count, cpu in enumerate([4, 5, 6, 7, 1], start=1):
        pin(f"p{cpu}", [cpu])
        eventually(lambda: sum(free()), 7 - count)
        eventually(agent.is_ready)
    assert len(lost) >= 5 and "backed off" not in agent.log and "some-controller" not in agent.log


def test_a_reply_that_was_overtaken_is_not_published_and_causes_another_scan(api, node, proxy, launch, pin, free):
    agent = launch(kubeconfig=proxy.kubeconfig)
    old = pin("web", [4, 5])
    eventually(free, [3, 2])
    time.sleep(1)
    in_flight, answer, honest = threading.Event(), threading.Event(), node.tamper
    node.tamper = lambda reply, _: reply if b"web" not in reply else (in_flight.set(), answer.wait(), reply)[2]
    api.delete(old)
    assert in_flight.wait(30)
    del node.checkpointed[old["metadata"]["uid"]]
    pin("web", [1, 2])
    node.tamper = honest
    answer.set()
    eventually(free, [1, 4])
    assert "unlisted-cpus" not in agent.log
    assert [1, 2] not in [[int(n) for n in re.findall(rb'"cpu","capacity":"4","allocatable":"\d","available":"(\d)"', body)] for _, body in proxy.writes]


def test_a_checkpoint_that_changes_during_a_call_causes_another_scan(node, launch, pin, free):
    launch()
    held = pin("web", [4, 5])
    eventually(free, [3, 2])
    time.sleep(1)
    honest, checkpoint = node.tamper, node.state / "cpu_manager_state"

    # Nothing changes in the API, so only the checkpoint can tell that the reply is old.
    def move_meanwhile(reply, _):
        node.tamper = honest
        node.listed[held["metadata"]["namespace"], "web"] = {"main": {"cpus": [1, 2]}}
        write(checkpoint, checkpoint.read_text().replace('"4,5"', '"1,2"').replace("0,1,2,3,6,7", "0,3,4,5,6,7"))
        return reply

    node.tamper = move_meanwhile
    write(checkpoint, checkpoint.read_text())
    eventually(free, [1, 4])


@pytest.mark.parametrize("fault", ["a folder", "missing"])
def test_a_checkpoint_that_cannot_be_read_keeps_its_last_good_copy(node, launch, pin, free, fault):
    pin("with-init", [4], unlisted={"init": {"cpus": [5]}})
    agent = launch()
    (node.state / "cpu_manager_state").unlink()
    if fault == "a folder":
        (node.state / "cpu_manager_state").mkdir()
    agent.logs("checkpoint-unreadable")
    throughout(free, [3, 2], 2)


def test_a_replaced_kubeconfig_is_used_after_a_401_and_its_expiry_is_a_metric(api, node, launch, pin, free, tmp_path):
    def expires_in():
        return round((agent.metrics()["credentials_expiry_timestamp_seconds"] - time.time()) / 3600)

    anchor = api.create(manifest("v1", "Secret", node.name, "nodeledger"))
    revocable = api.token_of("nodeledger", "nodeledger", boundObjectRef={"apiVersion": "v1", "kind": "Secret", "name": node.name})
    agent = launch(kubeconfig=api.write_kubeconfig(tmp_path / "kubeconfig", token=revocable))
    assert expires_in() == 10
    api.write_kubeconfig(tmp_path / "kubeconfig", token=api.token_of("nodeledger", "nodeledger", expirationSeconds=20 * 3600))
    api.delete(anchor)
    eventually(lambda: api.request("GET", "/apis", token=revocable)[0], 401)
    pin("a", [4])
    eventually(free, [3, 3], seconds=15)
    assert expires_in() == 20 and "HTTP 401" not in agent.log


def test_a_kubeconfig_that_comes_after_the_start_needs_no_restart(api, live_node, start, free, tmp_path):
    write(tmp_path / "config.yaml", "")
    agent = start(*live_node.flags, "--config", tmp_path / "config.yaml")
    agent.logs("no API server is configured")
    write(tmp_path / "kubeconfig", "half: [")
    agent.logs("is not a kubeconfig")
    write(tmp_path / "kubeconfig", api.agent_kubeconfig.read_text())
    eventually(free, [3, 4])


def test_a_kubelet_in_a_crash_loop_is_one_warning(node, launch):
    agent, allocatable = launch("--no-bpf"), node.allocatable
    before = agent.log
    for turn in range(4):
        node.stop_kubelet()
        if turn % 2:
            node.socket.unlink(missing_ok=True)
        eventually(agent.is_ready, False)
        node.allocatable = {"cpus": []}
        node.start_kubelet()
        eventually(lambda: "still starting" in agent.get("/readyz")[1])
        node.allocatable = allocatable
        eventually(agent.is_ready)
    agent.logs("podresources: working again")
    assert re.findall(r"Z (\w+): (\w+):", agent.log[len(before) :]) == [("warning", "podresources"), ("info", "podresources"), ("info", "podresources")]


def cpus_of_threads(daemon):
    statuses = [status.read_text() for status in Path(f"/proc/{daemon.process.pid}/task").glob("*/status")]
    return {cpu for status in statuses for cpu in expand(re.search(r"Cpus_allowed_list:\s*(\S+)", status)[1])}


def test_no_thread_may_run_on_a_pinned_cpu(api, node, launch, pin, start_aggregator, tmp_path):
    ours = os.sched_getaffinity(0) & set(node.online)
    if not {0, 1} <= ours:
        pytest.skip("it takes CPUs 0 and 1")
    flag = f"--reserved-cpus-file={tmp_path}/reserved"
    agent, aggregator = launch(flag), start_aggregator(flag)
    eventually(lambda: cpus_of_threads(aggregator), {0})
    assert cpus_of_threads(agent) == ours
    pinned = pin("a", [1])
    eventually(lambda: cpus_of_threads(agent), ours - {1})
    node.end(pinned)
    api.must("DELETE", path_of(pinned))
    eventually(lambda: cpus_of_threads(agent), ours)


@pytest.mark.release
def test_a_restored_store_that_has_passed_the_watchs_version_is_listed_again(api, node, proxy, launch, tmp_path):
    def owner():
        return api.topology(node.name)["metadata"]["ownerReferences"][0]["uid"]

    def version():
        return int(api.patch("/api/v1/namespaces/default", {"metadata": {"annotations": {"turn": str(time.time())}}})["metadata"]["resourceVersion"])

    launch(kubeconfig=proxy.kubeconfig)
    first = api.get(f"/api/v1/nodes/{node.name}")
    api.run("stop-etcd"), shutil.copytree(api.folder / "etcd", tmp_path / "backup"), api.run("start-etcd")
    eventually(version, seconds=60)
    api.delete(first)
    eventually(owner, api.create(manifest("v1", "Node", node.name))["metadata"]["uid"], seconds=60)
    proxy.intercept = lambda *_: (503, {})
    proxy.cut_watches()
    newest = version()
    api.run("stop-api"), api.run("stop-etcd")
    shutil.rmtree(api.folder / "etcd"), shutil.copytree(tmp_path / "backup", api.folder / "etcd")
    api.run("start-etcd"), api.run("start-api")
    while version() <= newest:
        pass
    api.patch(f"{TOPOLOGIES}/{node.name}", {"metadata": {"ownerReferences": [{"apiVersion": "v1", "kind": "Node", "name": node.name, "uid": "unwritten"}]}})
    proxy.intercept = lambda *_: None
    eventually(owner, first["metadata"]["uid"], seconds=60)


# It comes last, because the API server's watches stay silent after it.
@pytest.mark.release
def test_a_store_that_went_back_in_time_is_noticed_and_repaired(api, node, launch, pin, free, tmp_path):
    def with_etcd_stopped(step):
        api.run("stop-etcd")
        step()
        api.run("start-etcd")
        eventually(lambda: api.topology(node.name), seconds=60)

    agent = launch("--usage-interval=0s")
    with_etcd_stopped(lambda: shutil.copytree(api.folder / "etcd", tmp_path / "backup"))
    pin("a", [4, 5])
    eventually(free, [3, 2], seconds=60)
    # Routine writes of the API server's own must not bring the versions level again.
    for number in range(50):
        api.patch(f"{TOPOLOGIES}/{node.name}", {"metadata": {"labels": {"turn": str(number)}}})
    time.sleep(1)
    with_etcd_stopped(lambda: (shutil.rmtree(api.folder / "etcd"), shutil.copytree(tmp_path / "backup", api.folder / "etcd")))
    agent.logs("went back in time", seconds=90)
    eventually(free, [3, 2])
