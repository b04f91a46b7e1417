"""Seeded random pods on real kubelets. Before each admission it captures the node; afterwards it records what the
kubelet did. `fit` on the capture must agree, and so must the published `available` and `fit` from a kubeconfig.

The records stay in $LAB_DIR/share/agreement. With CONTINUE=1, a run that was recorded whole is only replayed.
"""

import collections
import contextlib
import json
import operator
import os
import random
import re
import shutil
import tarfile
from dataclasses import dataclass

import pytest
import yaml

from harness import amount, eventually, expand
from harness.agreement import ask, replay
from harness.api import path_of
from harness.lab import SHARE, USUAL_CONFIG, VERSIONS, Boot, wait
from harness.objects import container, pod

NIC = "example.com/nic"
STATE = "/var/lib/kubelet"
RECORDS = SHARE / "agreement"
ADMISSIONS = 33
WHOLE, STRICT, SOCKET = "full-pcpus-only", "strict-cpu-reservation", "align-by-socket"
ZONES, CORES, CACHE = "distribute-cpus-across-numa", "distribute-cpus-across-cores", "prefer-align-cpus-by-uncorecache"
CLOSEST, MOST = "prefer-closest-numa-nodes", "max-allowable-numa-nodes"
OPTIONS = [WHOLE, STRICT, SOCKET, ZONES, CORES, CACHE, CLOSEST, MOST]


@dataclass(frozen=True)
class Run:
    version: str
    policy: str
    scope: str = "container"
    options: tuple = ()
    pins_memory: bool = True  # without it, no memory group gets in the way of the CPUs' options
    shape: str = "four-zones"

    @property
    def name(self):
        return "-".join([self.version, self.shape, self.policy, self.scope, *self.options, *["no-memory"] * (not self.pins_memory)])

    def settings(self):
        settings = yaml.safe_load(USUAL_CONFIG) | {
            "topologyManagerPolicy": self.policy,
            "topologyManagerScope": self.scope,
            "memoryManagerPolicy": "Static" if self.pins_memory else "None",
            "cpuManagerPolicyOptions": {option: "true" for option in self.options if option not in (CLOSEST, MOST)},
            "featureGates": {"CPUManagerPolicyAlphaOptions": True},
        }
        topology = {option: value for option, value in ((CLOSEST, "true"), (MOST, "16")) if option in self.options}
        return yaml.safe_dump(settings | ({"topologyManagerPolicyOptions": topology} if topology else {}))


RUNS = [
    Run("1.23.6", "restricted"),
    Run("1.23.6", "best-effort", "pod", (WHOLE,)),
    Run("1.23.6", "single-numa-node"),
    Run("1.23.6", "none", options=(ZONES,), pins_memory=False),
    Run("1.25.3", "restricted", options=(SOCKET,), pins_memory=False),
    Run("1.25.3", "best-effort", "pod", (SOCKET,)),
    Run("1.25.3", "none", options=(WHOLE, ZONES), pins_memory=False),
    Run("1.25.3", "single-numa-node", "pod"),
    Run("1.29.4", "best-effort", options=(CLOSEST,)),
    Run("1.29.4", "restricted", "pod", (CLOSEST,), pins_memory=False),
    Run("1.29.4", "single-numa-node", options=(WHOLE,)),
    Run("1.29.4", "best-effort", "pod", (ZONES,), pins_memory=False),
    Run("1.31.4", "best-effort"),
    Run("1.31.4", "single-numa-node", options=(CORES,)),
    Run("1.31.4", "restricted", options=(MOST,)),
    Run("1.31.4", "none", options=(CORES,), pins_memory=False),
    Run("1.33.4", "single-numa-node", options=(CACHE,)),
    Run("1.33.4", "none", options=(CACHE, STRICT), pins_memory=False),
    Run("1.33.4", "best-effort", options=(CLOSEST, SOCKET)),
    Run("1.33.4", "restricted", "pod", (WHOLE, CACHE, MOST)),
    Run("1.34.3", "none", options=(CACHE,), pins_memory=False),
    Run("1.34.3", "best-effort", "pod", (CACHE, STRICT)),
    Run("1.34.3", "restricted", options=(ZONES, CLOSEST)),
    Run("1.34.3", "best-effort", options=(WHOLE, ZONES), pins_memory=False),
    *(Run("1.34.3", policy, scope, shape="two-zones") for policy in ("single-numa-node", "best-effort") for scope in ("container", "pod")),
    Run("1.34.3", "restricted", shape="two-zones"),
    Run("1.34.3", "restricted", "pod", (WHOLE,), shape="two-zones"),
    Run("1.34.3", "none", shape="two-zones"),
    Run("1.34.3", "single-numa-node", options=(WHOLE,), shape="two-zones"),
]
# For each shape, the CPUs and memory of a container that fits in one zone, and of one that may not.
SIZES = {
    "two-zones": ([1, 1, 2, 2, 2, 3], [64, 64, 64, 300, 300, 900], [4, 5], [64, 1500, 3200]),
    "four-zones": ([1, 1, 2, 2, 3, 3, 4, 4, 5, 6], [64, 64, 64, 200, 400], [7, 8, 9, 10, 12, 17], [64, 1700, 1700, 3000]),
}


@pytest.fixture(autouse=True)
def journal():
    """Replaces the one that boots the usual lab."""


def random_container(dice, run, name, guaranteed, sidecar=False):
    cpus, memory = SIZES[run.shape][2:] if dice.random() < 0.2 else SIZES[run.shape][:2]
    count = dice.choice(cpus)
    count += count % 2 * (WHOLE in run.options and dice.random() < 0.8)
    limits = {"cpu": dice.choice(["100m", "300m"]) if dice.random() < 0.15 else str(count)}
    if guaranteed:
        limits["memory"] = "0.1Gi" if dice.random() < 0.01 else f"{dice.choice(memory) if run.pins_memory else 64}Mi"
        if dice.random() < 0.12:
            limits["hugepages-2Mi"] = dice.choice(["16Mi", "16Mi", "48Mi", "80Mi"])
    if dice.random() < 0.2:
        limits[NIC] = dice.choice(["1", "1", "2"])
    return container(name, None, sidecar, **limits)


def random_pod(dice, run, name):
    guaranteed = dice.random() < 0.95
    inits = [random_container(dice, run, f"i{i}", guaranteed, dice.random() < 0.3) for i in range(dice.choice([0, 0, 0, 1, 1, 2]))]
    apps = [random_container(dice, run, f"c{i}", guaranteed) for i in range(dice.choice([1, 1, 1, 2]))]
    # A volume that never mounts keeps the pod from starting, which is the slow part.
    apps[0]["volumeMounts"] = [{"name": "never", "mountPath": "/never"}]
    item = pod(name, *apps, initContainers=inits, nodeName="node-1", automountServiceAccountToken=False, volumes=[{"name": "never", "configMap": {"name": "missing"}}])
    limits = [each["resources"]["limits"] for each in inits + apps]
    if dice.random() < 0.05 and guaranteed and not any("hugepages-2Mi" in each for each in limits):
        item["spec"]["resources"] = {"limits": {"cpu": str(sum(1 if "m" in each["cpu"] else int(each["cpu"]) for each in limits)), "memory": "16Gi"}}
    return item


class Checkpoints:
    """What the kubelet holds, by its own files. A manager drops ended pods only when an admission reaches it."""

    def __init__(self, lab):
        files = f"{STATE}/cpu_manager_state {STATE}/memory_manager_state {STATE}/device-plugins/kubelet_internal_checkpoint"
        self.boot = lab.boot
        self.cpu, self.memory, devices = map(json.loads, lab.ssh(f"grep -h '' {files}").splitlines())
        self.devices = devices["Data"]["PodDeviceEntries"] or []

    def cpus_of(self, uid):
        return self.cpu.get("entries", {}).get(uid, {})

    def blocks_of(self, uid):
        return self.memory.get("entries", {}).get(uid, {})

    def given(self, uid, name):
        """A container's CPUs, and the zones of its memory."""
        return [sorted(expand(self.cpus_of(uid).get(name, ""))), self.blocks_of(uid).get(name, [{"numaAffinity": []}])[0]["numaAffinity"]]

    def frees_by_chance(self, live):
        """Before 1.32, blocks can overlap without being equal. The kubelet frees them in random order, and may lose some."""
        ended = [uid for uid in self.memory.get("entries", {}) if uid not in live]
        sets = [set(block["numaAffinity"]) for uid in ended for held in self.blocks_of(uid).values() for block in held]
        return any(one != other and one & other for one in sets for other in sets)

    def available(self, live):
        """By resource and zone, with only the `live` pods. Memory that spans zones can only be told in sum."""
        taken = {0, 1} | {cpu for uid in live for cpus in self.cpus_of(uid).values() for cpu in expand(cpus)}
        held = {id for entry in self.devices if entry["PodUID"] in live for ids in entry["DeviceIDs"].values() for id in ids}
        figures = {"cpu": [len(cpus - taken) for cpus in self.boot.cpus], NIC: [len(ids - held) for ids in self.boot.devices if ids]}
        for kind in ("memory", "hugepages-2Mi") if self.memory["machineState"] else ():
            free = [zone["memoryMap"][kind]["free"] for _, zone in sorted(self.memory["machineState"].items())]
            others = [uid for uid in self.memory.get("entries", {}) if uid not in live]
            blocks = [b for uid in others for held in self.blocks_of(uid).values() for b in held if b["type"] == kind]
            for block in blocks:
                free[block["numaAffinity"][0]] += block["size"]
            figures[kind] = [sum(free)] if any(len(block["numaAffinity"]) > 1 for block in blocks) else free
        return figures


class Recorder:
    """Makes one run's admissions. `problems` has what only a live node can show."""

    def __init__(self, lab, run):
        self.lab, self.run, self.live, self.problems, self.replicas = lab, run, {}, [], []
        self.operator, self.kubelet, self.refusals = lab.add_operator(), None, 0

    def admit(self, item):
        """The pod's UID, and who refused it."""
        uid = self.lab.create(item)["metadata"]["uid"]
        status = eventually(lambda: (now := self.lab.get(path_of(item))["status"]).get("startTime") and now, seconds=120)
        reason = status.get("reason")
        self.refusals += bool(reason)
        return uid, reason and ("nodeTotal" if reason.startswith("OutOf") else "managers")

    def forget(self, *items):
        for item in items:
            self.lab.must("DELETE", path_of(item) + "?gracePeriodSeconds=0")

    def await_state(self):
        """Waits until the NodeState has the live pods and no others. It can show a pod halfway through its admission."""
        kubelet = Checkpoints(self.lab)
        with_devices = [entry["PodUID"] for entry in kubelet.devices]
        holders = {"default/" + item["metadata"]["name"] for uid, item in self.live.items() if kubelet.cpus_of(uid) or kubelet.blocks_of(uid) or uid in with_devices}
        held = {cpu for uid in self.live for cpus in kubelet.cpus_of(uid).values() for cpu in expand(cpus)}

        def is_current():
            spec = self.lab.state()
            has_pods = set(spec["pods"]) == holders and int(spec["otherRequests"].get("pods", 0)) == len(self.live) - len(holders)
            settings = spec["kubelet"]["policy"], spec["kubelet"]["scope"], set(spec["kubelet"].get("options", [])), spec["allocatable"][NIC]
            return has_pods and set(expand(spec["cpus"].get("held", ""))) == held and "problem" not in spec and settings == (self.run.policy, self.run.scope, set(self.run.options) - {MOST}, str(sum(map(len, self.lab.boot.devices))))

        eventually(is_current, seconds=60)

    def count_replicas(self, dice, name):
        """The kubelet must admit as many of some random pod as `fit` says."""
        self.await_state()
        for _ in range(200):
            fit = ask(item := random_pod(dice, self.run, name), "--kubeconfig", self.operator)
            if fit["verdict"] == "fits" and fit["replicas"] <= 6 and fit["nodes"][0]["next"]["verdict"] == "refused":
                break
        else:
            return
        copies, refused_by = [], None
        while not refused_by:
            copies.append(item | {"metadata": item["metadata"] | {"name": f"{name}-{len(copies)}"}})
            _, refused_by = self.admit(copies[-1])
        self.replicas.append(fit["replicas"])
        if len(copies) - 1 != fit["replicas"]:
            self.problems.append(f"the kubelet admitted {len(copies) - 1} of {item}, and then said {refused_by}; fit said {fit}")
        self.forget(*copies)
        self.await_state()

    def capture(self, file):
        """False if the kubelet has not heard of some deletion yet."""
        self.lab.ssh(f"nodeledger capture /share/{file.relative_to(SHARE)} --sample=0s --kubeconfig=/share/admin.kubeconfig")
        with tarfile.open(file) as archive:
            listed = re.findall(rb"((?:pod|copy)-[-\d]+)\x12", archive.extractfile("podresources/List.pb").read())
        return {name.decode() for name in listed} <= {item["metadata"]["name"] for item in self.live.values()}

    def differences(self, zones, is_chance):
        """Between the published `available` and the latest checkpoints."""
        found = []
        for resource, actual in self.kubelet.available(self.live).items():
            ours = [amount(each["available"]) for zone in zones for each in zone["resources"] if each["name"] == resource]
            ours = ours if len(actual) > 1 else [sum(ours)]
            if ours != actual and not (is_chance and resource not in ("cpu", NIC) and all(map(operator.le, ours, actual))):
                found.append(f"{resource} available was {actual}, not {ours}")
        return found

    def record(self, item, case, asks_kubeconfig):
        name, capture = item["metadata"]["name"], case.with_suffix(".tar.gz")
        wait(lambda: self.capture(capture))
        if asks_kubeconfig:
            self.await_state()
            fit, remote = ask(item, "--from", capture), ask(item, "--kubeconfig", self.operator)
            if any(fit[key] != remote[key] for key in ("verdict", "refusedBy", "containers", "replicas")):
                self.problems.append(f"{name}: the node said {fit}, and the kubeconfig {remote}")
        # The agent gets a moment to publish the deletions. The checkpoints after the admission then have the last word.
        is_chance = self.kubelet and self.kubelet.frees_by_chance(self.live)
        with contextlib.suppress(AssertionError):
            eventually(lambda: not self.kubelet or not self.differences(self.lab.topology("node-1")["zones"], is_chance), seconds=10)
        zones = self.lab.topology("node-1")["zones"]

        uid, refused_by = self.admit(item)
        kubelet = self.kubelet = Checkpoints(self.lab)
        names = [] if refused_by else [each["name"] for each in item["spec"]["initContainers"] + item["spec"]["containers"]]
        case.write_text(json.dumps({"pod": item, "refusedBy": refused_by, "given": {each: kubelet.given(uid, each) for each in names}}) + "\n")
        self.problems += [f"{name}: {difference}" for difference in self.differences(zones, is_chance)]
        if not refused_by:
            self.live[uid] = item
        return uid, refused_by

    def record_all(self, folder):
        dice, is_explained = random.Random(self.run.name + os.environ.get("SEED", "")), False
        for number in range(ADMISSIONS):
            if number % 16 == 8:
                self.count_replicas(dice, f"copy-{number}")
            while self.live and dice.random() < 0.12 * len(self.live) + 0.1:
                self.forget(self.live.pop(dice.choice(list(self.live))))
            item = random_pod(dice, self.run, f"pod-{number}")
            # A NodeState comes at most every 5 s, so only some admissions wait for it.
            uid, refused_by = self.record(item, folder / f"{number:02}.json", number % 8 == 0)
            # The agent explains only a burst of five refusals.
            if refused_by == "managers" and not is_explained and self.refusals <= 5:
                events = f"/api/v1/events?fieldSelector=involvedObject.uid={uid},reason=AdmissionExplained"
                is_explained = wait(lambda: self.lab.get(events)["items"])
            if refused_by:
                self.forget(item)
        self.forget(*self.live.values())


@pytest.fixture(scope="module")
def record(boot):
    labs = []

    def make(run, folder):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        labs.append(lab := boot(Boot(run.version, run.shape)))
        lab.stop_agent()
        lab.restart_kubelet(run.settings())
        lab.start_device_plugin()
        lab.start_agent("--no-bpf")  # the sampler keeps 32 emulated CPUs from sleeping
        # A kubelet that has just started can report NotReady first, and `fit` then gives no verdict.
        wait(lambda: {each["type"]: each["status"] for each in lab.get(f"/api/v1/nodes/{lab.node}")["status"]["conditions"]}["Ready"], "True")
        recorder = Recorder(lab, run)
        recorder.await_state()
        recorder.record_all(folder)
        if recorder.problems:
            (folder / "problems").write_text("\n".join(recorder.problems))
        else:
            (folder / "whole").write_text(json.dumps(recorder.replicas))
        return recorder.problems

    yield make
    for lab in labs[-1:]:
        lab.restart_kubelet(USUAL_CONFIG)


@pytest.mark.parametrize("run", RUNS, ids=[run.name for run in RUNS])
def test_fit_and_available_agree_with_the_kubelet(record, run):
    folder = RECORDS / run.name
    problems = [] if os.environ.get("CONTINUE") and (folder / "whole").exists() else record(run, folder)
    for case in sorted(folder.glob("*.json")):
        fit, differences = replay(case)
        problems += [f"{case}: {difference}; fit said {fit}" for difference in differences]
    assert not problems, "\n".join(problems)


def test_the_runs_were_many_and_hard_enough():
    told, replicas = collections.Counter(), []
    for run in RUNS:
        replicas += json.loads((RECORDS / run.name / "whole").read_text())
        for case in (RECORDS / run.name).glob("*.json"):
            fit, _ = replay(case)
            told.update(["not told"] if fit["verdict"] == "unknown" else ["all", run.version, *run.options, fit["refusedBy"] or "admitted"])
    print(told, f"replicas {replicas}")
    assert told["all"] >= 1000 and min(told["managers"], told["admitted"]) >= 200 and told["not told"] <= 50
    assert min(told[version] for version in VERSIONS) >= 100 and min(told[option] for option in OPTIONS) >= 30
    assert len(replicas) >= len(RUNS) and max(replicas) > 2
