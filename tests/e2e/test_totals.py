"""Totals from real agents and aggregators on a real API server. The cgroups are made up, and the tests set their counters."""

import json
import shutil
import signal
import time

import pytest

from harness import MI, eventually, throughout
from harness.api import OWN, load, path_of
from harness.host import write
from harness.objects import container, manifest, meter, pod, resource_quota

pytestmark = pytest.mark.threads

HEAD = f"{OWN}/usagetotals/cluster"


class Kernel:
    """The counters of one node's pods, and of their parent."""

    def __init__(self, node):
        self.node, self.seconds = node, {}

    def burn(self, folder, seconds):
        for each in (folder, self.node.cgroups / "kubepods"):
            self.seconds[each] = self.seconds.get(each, 0) + seconds
            write(each / "cpu.stat", f"usage_usec {self.seconds[each] * 10**6 + 1}\n")


def accounts(api):
    return {account["id"]: account for account in api.get(HEAD)["spec"]["accounts"]}


def counter(space):
    return f'quota_cpu_seconds_total{{kind="ResourceQuota",namespace="{space}",quota="team"}}'


@pytest.fixture
def aggregator(api, space, start_aggregator):
    api.create(resource_quota(space, "team", {"cpu": "9"}))
    started = start_aggregator()
    eventually(lambda: api.get(HEAD) and counter(space) in started.metrics())
    return started


@pytest.fixture
def billed(api, space):
    return lambda: float(api.usage(space, "team")["totals"]["cpuSeconds"])


@pytest.fixture
def node(api, space, aggregator, busy_node, billed):
    """It has one pod, for which one CPU-second is billed. `burn` gives it more."""

    def prepare(made):
        made.admit(made.objects[0], main={"cpus": [4]})
        made.kernel = Kernel(made)
        own = made.busy.pop()
        made.burn = lambda seconds: made.kernel.burn(own, seconds)
        made.burn(500)

    made = busy_node([(pod("a", container(cpu="1", memory="1Gi", **{"example.com/gpu": "2"}), namespace=space), 0)], prepare=prepare)
    eventually(lambda: api.get(f"{OWN}/nodeusages/{made.name}"))
    made.burn(1)
    eventually(billed, 1)
    return made


def test_a_quota_and_its_namespace_have_every_total(api, space, node, aggregator):
    totals = eventually(lambda: float((found := api.usage(space, "team")["totals"])["podSeconds"]) > 3 and found)
    per_second = {name: float(value) / float(totals["podSeconds"]) for name, value in (totals | totals["deviceSeconds"]).items() if name.endswith(("CpuSeconds", "ByteSeconds", "gpu"))}
    expected = {"requestedCpuSeconds": 1, "pinnedCpuSeconds": 1, "memoryByteSeconds": 10 * MI, "requestedMemoryByteSeconds": 1024 * MI, "example.com/gpu": 2}
    assert per_second == pytest.approx(expected, rel=0.01)
    assert totals["since"] <= totals["asOf"] and accounts(api)[f"Namespace/{space}"]["cpuSeconds"] == "1"
    eventually(lambda: aggregator.metrics()[f'namespace_cpu_seconds_total{{namespace="{space}"}}'], 1)


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_the_next_agent_counts_what_was_used_meanwhile_and_memory_shows_a_gap(api, space, node, billed, aggregator, how):
    node.burn(2)
    getattr(node.agent, how)()
    node.burn(4)
    time.sleep(4)
    node.start_agent()
    eventually(billed, 7)
    assert float(api.usage(space, "team")["totals"]["memoryGapSeconds"]) >= 3
    eventually(lambda: aggregator.metrics()[counter(space)], 7)


def test_two_agents_at_once_and_one_that_hangs_count_nothing_twice(node, billed):
    node.start_agent()
    for turn in range(12):
        if turn in (4, 9):
            node.agent.process.send_signal(signal.SIGSTOP if turn == 4 else signal.SIGCONT)
        node.burn(1)
        time.sleep(1)
    eventually(billed, 13)
    throughout(billed, 13, 5)


def test_lost_replies_count_nothing_twice(api, space, node, billed, aggregator, start_aggregator, proxy):
    aggregator.stop(), node.agent.stop()
    lost = []
    proxy.replace_reply = lambda method, path: method == "PATCH" and "nodeledger.io" in path and path not in lost and (lost.append(path), (504, {}))[1]
    successor = start_aggregator("--kubeconfig", proxy.kubeconfig)
    node.burn(2)
    node.start_agent("--kubeconfig", proxy.kubeconfig)
    eventually(billed, 3)
    eventually(lambda: {path.split("/")[-2] for path in lost}, {"nodestates", "nodeusages", "usagetotals", "nodebudgets", "quotausages"})
    throughout(billed, 3, 5)
    assert successor.metrics()[counter(space)] == 2


def test_a_pod_that_lives_between_two_passes_is_billed_and_one_that_nobody_saw_is_unattributed(api, space, node, billed):
    def unattributed():
        return float(accounts(api)["Unattributed"].get("cpuSeconds", 0))

    node.agent.stop()
    before = unattributed()
    node.kernel.burn(node.root / "long-gone", 3)
    node.start_agent("--usage-interval=4s")
    eventually(lambda: unattributed() - before, 3)

    job = api.start_pod(pod("job", namespace=space), node.name)
    folder = node.add_cgroup(job)
    (folder / "c0ffee").mkdir()
    time.sleep(0.5)
    node.kernel.burn(folder, 2)
    (folder / "c0ffee").rmdir()
    time.sleep(0.5)
    api.delete(job)
    shutil.rmtree(folder)
    eventually(billed, 3)
    throughout(lambda: unattributed() - before, 3, 3)


def test_an_outage_loses_nothing_and_a_restore_of_etcd_doubles_nothing(api, space, node, billed, aggregator, tmp_path):
    def with_the_server_down(step):
        api.run("stop-api"), api.run("stop-etcd")
        step()
        api.run("start-etcd"), api.run("start-api")

    node.burn(2)
    with_the_server_down(lambda: (node.burn(4), shutil.copytree(api.folder / "etcd", tmp_path / "backup")))
    eventually(billed, 7, seconds=120)
    with_the_server_down(lambda: (shutil.rmtree(api.folder / "etcd"), shutil.copytree(tmp_path / "backup", api.folder / "etcd")))
    node.burn(8)
    eventually(billed, 15, seconds=120)
    throughout(lambda: (billed(), aggregator.metrics()[counter(space)]), (15, 15), 5)


def test_an_acknowledgement_that_the_store_lost_is_written_again_after_the_outage(api, node, billed, aggregator, start_aggregator, proxy):
    budget, watches = f"{OWN}/nodebudgets/{node.name}", "/nodebudgets?watch"
    aggregator.stop()
    node.agent.process.send_signal(signal.SIGSTOP)
    try:
        start_aggregator("--kubeconfig", proxy.kubeconfig)
        eventually(lambda: any(watches in path for path, _ in proxy.replies))
        sealed = api.get(f"{OWN}/nodeusages/{node.name}")["spec"]["meter"]["sealed"]
        if sealed:
            eventually(lambda: api.get(budget)["spec"]["countedUntil"], sealed[-1]["to"])
        lost = api.get(budget)
        lost["metadata"]["generation"] += 2
        left = proxy.fail(1, lambda method, path: method == "PATCH" and budget in path, 200, lost)
        api.patch(budget, {"spec": {"countedUntil": 1}})
        eventually(lambda: left, [])
        throughout(lambda: api.get(budget)["spec"]["countedUntil"], 1, 2)
        answers = [(410, {}), (503, {})]  # as from an API server that restarts
        proxy.intercept = lambda _, path: watches in path and answers and answers.pop()
        proxy.cut_watches()
        eventually(lambda: api.get(budget)["spec"]["countedUntil"], lost["spec"]["countedUntil"])
    finally:
        node.agent.process.send_signal(signal.SIGCONT)
    node.burn(2)
    eventually(billed, 3)


def test_totals_that_went_back_make_the_leader_list_everything_again(api, space, node, billed, aggregator, start_aggregator, proxy):
    aggregator.stop()
    start_aggregator("--kubeconfig", proxy.kubeconfig)
    node.burn(2)
    eventually(billed, 3)
    proxy.mute_watches("/resourcequotas?")
    api.create(resource_quota(space, "missed", {"cpu": "1"}))
    throughout(lambda: api.get(f"{OWN}/namespaces/{space}/quotausages/missed"), None, 2)
    api.patch(HEAD, {"spec": {"revision": 1}})
    node.burn(4)
    eventually(lambda: api.get(f"{OWN}/namespaces/{space}/quotausages/missed") is not None)
    eventually(billed, 7)


def test_totals_too_large_for_one_object_are_stored_in_pages_and_read_back(api, space, aggregator, start_aggregator):
    def stored():
        pages = api.get(f"{OWN}/usagetotals")["items"]
        return len(pages), sum(float(account["cpuSeconds"]) for page in pages for account in page["spec"]["accounts"] if "/ghost-" in account["id"])

    used = {f"ghost-{i}": 1 for i in range(1500)}
    usage = api.create(manifest("nodeledger.io/v1alpha1", "NodeUsage", space, spec={"heartbeatSeconds": 600, "meter": meter((0, 9, used))}))
    eventually(stored, (2, 1500))
    aggregator.stop()
    start_aggregator()
    api.patch(path_of(usage), {"spec": {"meter": meter((0, 9, used), (9, 20, used))}})
    eventually(stored, (2, 3000))


def test_a_batch_that_cannot_be_read_is_named_and_costs_no_other_node(api, space, aggregator, billed):
    for name, used in ((space, {space: 5}), (space + "-bad", {space: -5})):
        api.create(manifest("nodeledger.io/v1alpha1", "NodeUsage", name, spec={"heartbeatSeconds": 600, "meter": meter((0, 9, used))}))
    aggregator.logs(f"invalid-object NodeUsage/{space}-bad: spec.meter.sealed is not counted")
    eventually(billed, 5)


@pytest.mark.parametrize("damage, cause", [({"version": 2}, "spec.version"), ({"pages": ["cluster-page-lost"]}, "cluster-page-lost is missing")])
def test_damaged_totals_are_named_and_kept_and_signals_go_on(api, space, aggregator, start_aggregator, damage, cause):
    aggregator.stop()
    sound = api.get(HEAD)["spec"]
    damaged = api.patch(HEAD, {"spec": damage})
    api.create(resource_quota(space, "later", {"cpu": "1"}))
    successor = start_aggregator()
    try:
        eventually(lambda: cause in successor.get("/readyz")[1])
        eventually(lambda: "totals" in api.usage(space, "later"), False)
        throughout(lambda: api.get(HEAD), damaged, 2)
    finally:
        api.patch(HEAD, {"spec": sound})
    eventually(lambda: api.usage(space, "later")["totals"]["cpuSeconds"], "0")


def test_version_1_of_the_totals_and_of_the_meter_is_continued(api, start_aggregator):
    totals, usage = load("tests/golden/totals-v1.yaml")
    space = api.add_namespace("golden")
    api.create(resource_quota(space, "team", {"cpu": "1"}))
    api.request("DELETE", HEAD)
    api.create(json.loads(json.dumps(totals).replace("NAMESPACE-UID", api.get("/api/v1/namespaces/golden")["metadata"]["uid"])))
    api.create(usage)
    start_aggregator()
    expected = {"since": "2026-12-01T00:00:00Z", "cpuSeconds": "101.750", "podSeconds": "202", "requestedCpuSeconds": "303", "memoryByteSeconds": "4496",
                "requestedMemoryByteSeconds": "5620", "pinnedCpuSeconds": "606", "memoryGapSeconds": "707", "deviceSeconds": {"example.com/gpu": "808"}}
    eventually(lambda: {name: value for name, value in api.usage(space, "team")["totals"].items() if name != "asOf"}, expected)
