"""The commands from a kubeconfig alone, as an operator and as a tenant, on a cluster of unlike nodes."""

import gzip
import json
import os
import re
import shutil
import subprocess
import tarfile

import pytest

from harness import TOP, binary, eventually, history
from harness.api import OWN, path_of
from harness.kubectl import kubectl
from harness.objects import KOORDINATOR_CRD, container, elastic_quota, manifest, member, pod, resource_quota
from harness.town import GPU, pinned, topology

pytestmark = pytest.mark.threads

TRAINER = TOP / "examples/trainer.yaml"
LIVE_ONLY = r'"(writtenAt|whyOffline).*|  Judged offline.*\n'
COMMANDS = [["fit", "-f", TRAINER], ["fit", "-f", TRAINER, "-owide", "-l", "pool=gpu"], ["stranded"], ["stranded", "-f", TRAINER, "-ojson"], ["findings"], ["zones"],
            ["zones", "--node=rte-a", "-ojson"], ["explain", "ml/giant"], ["statement", f"--since={history.today(-9)}", f"--until={history.today(-2)}", "--by=quota"]]


@pytest.fixture(scope="module")
def operator(api, town):
    kubeconfig = api.add_operator()
    return lambda *arguments, **options: binary.run(*arguments, "--kubeconfig", kubeconfig, **options)


@pytest.fixture(scope="module")
def tenant(api, town):
    """Without the controller that fills in `view`, its parts are bound one by one."""
    subjects = [{"kind": "ServiceAccount", "name": "default", "namespace": "ml"}]
    for role in ("system:aggregate-to-view", "nodeledger-view"):
        api.create(manifest("rbac.authorization.k8s.io/v1", "RoleBinding", role, "ml", roleRef={"kind": "ClusterRole", "name": role}, subjects=subjects))
    kubeconfig = api.kubeconfig_of("ml", "default")
    return lambda *arguments, **options: binary.run(*arguments, "--kubeconfig", kubeconfig, **options)


@pytest.fixture
def temporary(api):
    """Creates objects for one test."""
    made = []
    yield lambda item: made.append(api.create(item)) or made[-1]
    for item in made:
        api.delete(item)


def verdict(ask, item, *flags):
    result = ask("fit", "-f-", "-ojson", *flags, input=json.dumps(item))
    (answer,) = json.loads(result.stdout)["verdicts"]
    assert result.returncode == ["fits", "refused", "unknown"].index(answer["verdict"])
    return answer | {"nodes": {node["name"]: node for node in answer["nodes"]}}


def outcomes(answer):
    return {name: node["replicas"] if node["verdict"] == "fits" else node["refusedBy"] for name, node in answer["nodes"].items()}


def words(result):
    return re.sub(" +", " ", result.stdout + result.stderr)


def test_a_capture_replays_every_command(operator, tmp_path):
    assert operator("capture", tmp_path / "cluster.tar.gz").stderr == ""
    for command in COMMANDS:
        live, replayed = operator(*command), binary.run(*command, "--from", tmp_path / "cluster.tar.gz")
        assert live.stdout and (replayed.returncode, replayed.stderr) == (live.returncode, live.stderr)
        assert re.sub(LIVE_ONLY, "", replayed.stdout) == re.sub(LIVE_ONLY, "", live.stdout)
    for command, phrase in [(["pods"], "2-7"), (["quotas"], "all nodes"), (["explain", "ml/etl"], "CPU 2-7 in zone 0")]:
        assert phrase in binary.run(*command, "--from", tmp_path / "cluster.tar.gz").stdout
    tight = json.dumps(resource_quota("ml", "team", {"requests.cpu": "26"}))
    assert "room for 1 replica" in binary.run("fit", "-f", TRAINER, "--from", tmp_path / "cluster.tar.gz", "--objects=-", input=tight).stdout
    assert b"busybox" not in gzip.decompress((tmp_path / "cluster.tar.gz").read_bytes())
    if os.environ.get("UPDATE_GOLDEN"):
        shutil.copy(tmp_path / "cluster.tar.gz", TOP / "examples")


def test_a_tenant_can_write_its_own_report_without_the_history(tenant):
    result = tenant("report", "-n", "ml")
    assert result.returncode == 0 and "the history cannot be read" in result.stderr
    assert "ResourceQuota/ml/team" in result.stdout and "There is no advice" in result.stdout and "trading" not in result.stdout


def test_each_node_gets_its_verdict_and_its_replicas(operator):
    answer = verdict(operator, pinned("a", 4, namespace="default"))
    assert outcomes(answer) == {"gpu-a": 1, "gpu-b": 2, "edge-a": "managers", "edge-b": "scheduling", "rte-a": 2, "down-a": None}
    assert (answer["replicas"], answer["nodes"]["rte-a"]["source"]) == (5, "NodeResourceTopology")
    assert answer["nodes"]["gpu-a"]["containers"] == [{"name": "main", "zones": "1", "cpus": "12-15", "memoryZones": "1"}]
    assert answer["nodes"]["rte-a"]["containers"][0]["cpus"] is None
    assert answer["nodes"]["down-a"]["reasons"] == ["the node is not Ready: NodeStatusUnknown"]


def test_the_answer_is_the_one_that_the_node_gives(api, town, operator):
    for item in (pinned("a", cpus, gpus=gpus, namespace="default") for cpus in (1, 3, 5, 9) for gpus in (0, 2)):
        remote = verdict(operator, item)["nodes"]
        # By itself, a node without GPUs cannot tell whether a scheduler extender serves them.
        for name in ["gpu-a", "gpu-b"] + ["edge-a"] * (GPU not in str(item)):
            own = verdict(operator, item, *town.nodes[name].flags)["nodes"][name]
            assert [remote[name][key] for key in ("verdict", "refusedBy", "containers", "replicas")] == [own[key] for key in ("verdict", "refusedBy", "containers", "replicas")]


def test_nodes_are_chosen_by_name_or_label_in_every_command(operator):
    assert list(verdict(operator, pinned("a", 1), "--node=gpu-b", "--node=edge-a")["nodes"]) == ["edge-a", "gpu-b"]
    assert list(verdict(operator, pinned("a", 1), "-l", "pool in (gpu)")["nodes"]) == ["gpu-a", "gpu-b"]
    assert verdict(operator, pinned("a", 1), "--node=absent")["reasons"] == ["there is no such Node"]
    assert verdict(operator, pinned("a", 9), "-l", "pool")["verdict"] == "refused"
    for command in ("zones", "pods", "stranded"):
        printed = operator(command, "--node=gpu-a", "--node=gpu-b").stdout
        assert "gpu-a" in printed and "gpu-b" in printed and "edge-a" not in printed
        assert "no Node matches pool=none" in operator(command, "-l", "pool=none").stderr
    assert operator("zones", "--node-name=gpu-a").stdout == operator("zones", "--node=gpu-a").stdout
    assert "is not a label selector" in operator("zones", "-l", "a b").stderr


def test_constraints_are_applied_or_named(operator, temporary):
    def on_edges(**spec):
        return verdict(operator, pinned("a", 1, namespace="default", **spec), "-l", "pool=edge")

    tolerant = {"tolerations": [{"key": "team", "operator": "Exists"}]}
    assert outcomes(on_edges(**tolerant)) == {"edge-a": 3, "edge-b": 7}
    assert on_edges(nodeSelector={"pool": "gpu"})["refusedBy"] == "scheduling"
    term = {"matchFields": [{"key": "metadata.name", "operator": "NotIn", "values": ["edge-a"]}]}
    required = "requiredDuringSchedulingIgnoredDuringExecution"
    answer = on_edges(**tolerant, affinity={"nodeAffinity": {required: {"nodeSelectorTerms": [term]}}, "podAntiAffinity": {required: [{"topologyKey": "a"}]}})
    assert (outcomes(answer), answer["notJudged"]) == ({"edge-a": "scheduling", "edge-b": 7}, ["pod anti-affinity"])
    temporary(manifest("node.k8s.io/v1", "RuntimeClass", "sandbox", handler="sandbox", scheduling=tolerant))
    assert outcomes(on_edges(runtimeClassName="sandbox"))["edge-b"] == 7
    daemon_set = manifest("apps/v1", "DaemonSet", "a", spec={"template": pinned("a", 1, **tolerant)})
    assert outcomes(verdict(operator, daemon_set, "-l", "pool=edge")) == {"edge-a": 1, "edge-b": 1}


def test_a_quota_stops_the_replicas_and_only_its_pods_are_listed(operator, proxy):
    answer = verdict(lambda *arguments, **options: binary.run(*arguments, "--kubeconfig", proxy.kubeconfig, **options), pinned("a", 2))
    assert answer["replicas"] == (40 - 21) // 2 and "ResourceQuota/ml/team" in answer["quotaLimit"]
    assert [path.split("?")[0] for method, path in proxy.requests if method == "GET" and "/pods" in path] == ["/api/v1/namespaces/ml/pods"]


def test_a_tree_of_quotas_is_counted_whole_without_a_list_of_all_pods(api, town, proxy, temporary, tenant):
    api.ensure(KOORDINATOR_CRD)
    try:
        for space in ("left", "right", "stranger"):
            api.add_namespace(space)
        api.create(elastic_quota("top", {"cpu": "10"}, **{"is-parent": "true"}))
        for space in ("left", "right"):
            api.create(elastic_quota(space, {"cpu": "10"}, namespace=space, parent="top"))
        temporary(pod("sibling", container(cpu="3"), namespace="right", nodeName="elsewhere"))
        temporary(pod("labelled", container(cpu="4"), namespace="stranger", labels=member("right"), nodeName="elsewhere"))
        answer = verdict(lambda *arguments, **options: binary.run(*arguments, "--kubeconfig", proxy.kubeconfig, **options), pinned("a", 1, namespace="left"))
        assert answer["replicas"] == 3
        assert not [path for _, path in proxy.requests if path.startswith("/api/v1/pods") and "labelSelector" not in path]
        explained = words(tenant("explain", "etl"))
        assert "ResourceQuota/ml/team requests.cpu 6 (19 available)" in explained and "Some are unknown" in explained
        api.create(elastic_quota("lopsided", {"cpu": "1"}, {"cpu": "2"}, namespace="ml"))
        eventually(lambda: [(each["code"], each["subject"]) for each in json.loads(tenant("findings", "-ojson").stdout)["findings"] if each["severity"] == "error"], [("unsound-quota", "ElasticQuota/ml/lopsided")], 90)
    finally:
        api.delete(KOORDINATOR_CRD)


def test_a_node_that_cannot_be_judged_says_why_and_spoils_no_other(api, town, operator):
    good = town.state("gpu-b")
    cases = {
        "none": (None, "no agent or exporter publishes its state"),
        "old": (good | {"lifetimeSeconds": 1}, "its agent has fallen silent"),
        "stopped": (good | {"stopped": True}, "its agent has stopped"),
        "troubled": (good | {"problem": "the kubelet is down"}, "cannot vouch for its state: the kubelet is down"),
        "garbled": (good | {"cpus": good["cpus"] | {"held": "x"}}, "its NodeState is malformed: spec.cpus.held"),
        "newer": (good | {"version": 2}, "this release reads version 1 only"),
        "other": (None, "its NodeResourceTopology is malformed: node-0 has impossible figures"),
    }
    made = [api.create(topology("other", 9))] + [api.create(manifest("nodeledger.io/v1alpha1", "NodeState", name, spec=spec)) for name, (spec, _) in cases.items() if spec]
    for name in cases:
        town.register(name)
    try:
        eventually(lambda: verdict(operator, pinned("a", 4))["nodes"]["old"]["verdict"], "unknown")
        answer, findings = verdict(operator, pinned("a", 4)), words(operator("findings"))
        for name, (_, reason) in cases.items():
            assert (answer["nodes"][name]["replicas"], reason in answer["nodes"][name]["reasons"][0], reason in findings) == (None, True, True), name
        assert answer["nodes"]["gpu-b"]["replicas"] == 2
        assert re.search(r"Node old: cannot tell: its agent has fallen silent.*This is how it was \d+s ago", operator("zones", "--node=old").stdout)
        assert operator("stranded", "--node=old").returncode == operator("zones", "--node=none").returncode == 2
    finally:
        for item in made + [manifest("v1", "Node", name) for name in cases]:
            api.delete(item)


def test_stranded_counts_each_kind_of_waste(operator):
    report = json.loads(operator("stranded", "-ojson").stdout)["stranded"]
    nodes = {node["name"]: node for node in report["nodes"]}
    assert nodes["gpu-a"]["resources"][GPU] == {"free": "2", "stranded": "2", "withoutCpus": "2"}
    assert [nodes["gpu-a"][key] for key in ("largestPodCpus", "cpusWithoutDevices", "idleCpus")] == [4, 4, 0]
    assert (nodes["edge-a"]["keptCpus"], nodes["gpu-b"]["idleCpus"], nodes["rte-a"]["keptCpus"], report["total"]["keptCpus"]) == (2, 2, None, 2)
    assert report["removals"][0]["pod"] in ("ml/etl", "ml/train-0") and report["removals"][0]["frees"][GPU] == "2"


def test_kept_cpus_are_a_metric(town):
    metrics = town.daemons["edge-a"].metrics()
    assert [metrics[f'zone_kept_cpu_cores{{zone="{zone}"}}'] for zone in "01"] == [0, 2]


def test_findings_come_worst_first_with_their_cures(operator, temporary):
    temporary(resource_quota("trading", "typo", {"cpu": "9"}, annotations={"nodeledger.io/enforce": "true"}))
    findings = json.loads(operator("findings", "-ojson").stdout)["findings"]
    # The made-up cgroups have no limits, which is a finding after 30 s.
    assert [(each["code"], each["nodes"]) for each in findings if each["code"] not in ("used-drift", "limit-mismatch")] == [("invalid-opt-in", []), ("node-unknown", ["down-a"]), ("unlisted-cpus", ["edge-a"])]
    assert all(each["cure"] for each in findings)
    assert "trading" not in operator("findings", "-n", "ml").stdout


def test_zones_pods_and_explain_say_who_holds_what(api, town, operator):
    drawn = words(operator("zones", "--node=edge-a"))
    assert "Node edge-a" in drawn and "a 4 trading/feed" in drawn and "! 5-6 trading/feed, held but unlisted" in drawn
    assert json.loads(operator("zones", "--node=edge-a", "-ojson").stdout)["nodeResourceTopology"]["zones"] == api.topology("edge-a")["zones"]
    listed = words(operator("pods", "-owide"))
    assert re.search(r"ml etl Guaranteed 2-7 6 5\d+m .* ResourceQuota/ml/team gpu-a", listed) and "ml giant Guaranteed (Pending)" in listed and "web Burstable shared" in listed
    assert f"main CPU 8-9 in zone 1, 2Gi of memory in zone 1, 1 {GPU} in zone 1" in words(operator("explain", "pod/train-0", "-n", "ml"))
    waiting = words(operator("-n", "ml", "explain", "giant"))
    assert "3 nodes: container main needs 9 cpu" in waiting and "does not tolerate the taint team=trading:NoSchedule" in waiting


def test_a_refused_pod_shows_what_the_agent_recorded(api, operator, tenant):
    refused = api.start_pod(pinned("refused", 5), "edge-a", phase="Failed", reason="TopologyAffinityError")
    try:
        eventually(lambda: api.events("ml", "refused"))
        for ask in (operator, tenant):
            explained = words(ask("explain", "ml/refused"))
            assert "zone 1 has 1 cpu free; held by pods of other namespaces (3)" in explained and "its own" not in explained
        assert "refused Guaranteed (Failed)" in words(operator("pods"))
    finally:
        api.delete(refused)


def test_a_tenant_gets_its_namespace_and_nothing_of_another(tenant, tmp_path):
    results = {command[0]: tenant(*command) for command in (["pods"], ["quotas"], ["findings"], ["explain", "etl"], ["zones"], ["stranded"], ["fit", "-f", TRAINER], ["capture", tmp_path / "c"])}
    assert {name: result.returncode for name, result in results.items()} == {"pods": 0, "quotas": 0, "findings": 0, "explain": 0, "zones": 2, "stranded": 2, "fit": 2, "capture": 0}
    assert re.search(r"etl Guaranteed - 6 5\d+m", words(results["pods"])) and "ResourceQuota/ml/team" in results["quotas"].stdout
    assert re.search(r"requests.cpu 6 \(19 available\).*cpu 5\d+m, memory 512Mi", words(results["explain"]), re.S)
    for name in ("zones", "stranded", "fit"):
        assert 'User "system:serviceaccount:ml:default" cannot list resource "nodes"' in words(results[name]) and "nodeledger's role" not in words(results[name])
    everything = "".join(map(words, results.values())) + gzip.decompress((tmp_path / "c").read_bytes()).decode()
    assert "trading" not in everything and "feed" not in everything
    assert "etl" in binary.run("pods", "--from", tmp_path / "c").stdout
    assert verdict(tenant, pod("a", container(cpu="20")) | {"metadata": {"name": "a"}})["refusedBy"] == "quota"
    assert "cannot list" in tenant("explain", "trading/feed").stderr


def test_a_workstation_is_described_only_when_asked(node):
    refused = binary.run("zones")
    assert refused.returncode == 2 and "--local" in refused.stderr or os.path.isdir("/var/lib/kubelet")
    assert binary.run("zones", "--local", "--sample=0s", "--no-bpf", *node.flags).stdout.startswith("Zone 0")


def test_a_capture_goes_cleanly_to_standard_output_and_is_private_as_a_file(town, api, tmp_path):
    for target in ("-", "/dev/stdout"):
        with open(tmp_path / "out", "wb") as out:
            subprocess.run([binary.BINARY, "capture", target, "--sample=0s", *town.nodes["edge-a"].flags], stdout=out, env=binary.ENVIRONMENT, check=True)
        subprocess.run(["gzip", "-t", tmp_path / "out"], check=True)
        assert "capture.json" in tarfile.open(tmp_path / "out").getnames()
    (tmp_path / "out").chmod(0o644)
    binary.run("capture", tmp_path / "out", "--kubeconfig", api.kubeconfig)
    assert ((tmp_path / "out").stat().st_mode & 0o777, [file.name for file in tmp_path.iterdir()]) == (0o600, ["out"])


def test_kubectl_completes_commands_flags_and_names(api, town):
    def complete(*typed):
        return kubectl(api, "__complete", "nodeledger", *typed).stdout.split()

    assert complete("str") == ["stranded", ":4"] and complete("fit", "--all-no") == ["--all-nodes", ":4"] and complete("fit", "-f", "") == [":0"]
    assert complete("zones", "--node", "gpu") == ["gpu-a", "gpu-b", ":4"] and complete("explain", "-n", "ml", "tr") == ["train-0", "train-1", ":4"]


def test_the_state_follows_the_topology_merges_a_burst_and_marks_a_stop(api, town, operator):
    node = town.nodes["edge-b"]
    writes = town.daemons["edge-b"].metrics()["node_state_writes_total"]
    for cpu in (1, 2, 3):
        node.admit(api.start_pod(pinned(f"burst-{cpu}", 1, namespace="default"), node.name), main={"cpus": [cpu]})
    eventually(lambda: town.state("edge-b")["cpus"]["held"], "1-3")
    state = api.get(f"{OWN}/nodestates/edge-b")
    assert int(state["metadata"]["resourceVersion"]) > int(api.topology("edge-b")["metadata"]["resourceVersion"])
    assert town.daemons["edge-b"].metrics()["node_state_writes_total"] <= writes + 2
    assert state["metadata"]["ownerReferences"][0]["uid"] == api.get(path_of(manifest("v1", "Node", "edge-b")))["metadata"]["uid"]

    town.daemons["edge-b"].stop()
    assert "its agent has stopped" in operator("zones", "--node=edge-b").stdout
    assert "deleted NodeState edge-b" in binary.run("withdraw", *node.flags, "--kubeconfig", api.kubeconfig).stdout
