"""Drives the real aggregator through a real API server with simulated nodes, and prints what it costs."""

import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import amount, eventually
from harness.api import OWN, path_of
from harness.binary import Daemon
from harness.control_plane import ControlPlane
from harness.objects import container, manifest, pod, resource_quota

NODES = int(os.environ.get("NODES", 500))
PODS_PER_NODE = 30
SECONDS = 90


def cpu_seconds(pid):
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def peak_mib(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def test_aggregator_load(tmp_path):
    api = ControlPlane(tmp_path)
    try:
        api.install()
        measure(api, tmp_path)
    finally:
        api.run("down")


def measure(api, folder):
    def add_pod(number):
        spec = pod(f"web-{number}", container(cpu="500m", memory="1Gi"), namespace=f"team-{number % NODES}")
        return api.create(spec | {"spec": spec["spec"] | {"nodeName": f"node-{number // PODS_PER_NODE}"}})["metadata"]["uid"]

    def report(node, millicores):
        pods = [{"uid": uid, "cpu": f"{millicores()}m", "memory": "100Mi", "cpuSeconds": str(int(time.monotonic()))}
                for uid in uids[node * PODS_PER_NODE : (node + 1) * PODS_PER_NODE]]
        return manifest("nodeledger.io/v1alpha1", "NodeUsage", f"node-{node}", spec={"heartbeatSeconds": 70, "pods": pods})

    with ThreadPoolExecutor(4) as pool:
        spaces = list(pool.map(api.add_namespace, (f"team-{number}" for number in range(NODES))))
        uids = list(pool.map(add_pod, range(NODES * PODS_PER_NODE)))
        list(pool.map(api.create, (resource_quota(space, "compute", {"limits.cpu": "20"}) for space in spaces)))
        list(pool.map(api.create, (report(node, lambda: 200) for node in range(NODES))))

    started = time.monotonic()
    aggregator = Daemon(folder / "log", "aggregate", "--kubeconfig", api.aggregator_kubeconfig)
    try:
        eventually(lambda: aggregator.metrics()["quota_usage_writes_total"] >= NODES, seconds=120)
        loaded = time.monotonic() - started
        total = sum(amount(item["status"]["usage"]["cpu"]) for item in api.get(OWN + "/quotausages")["items"])
        assert total * 5 == len(uids)

        pid, dice, began = aggregator.process.pid, random.Random(1), time.monotonic()
        cpu, writes = cpu_seconds(pid), aggregator.metrics()["quota_usage_writes_total"]
        for turn in range(NODES * SECONDS // 30):  # every node reports as often as it may
            time.sleep(max(0, began + turn * 30 / NODES - time.monotonic()))
            usage = report(turn % NODES, lambda: dice.randint(1, 500))
            api.patch(path_of(usage), usage)
        elapsed = time.monotonic() - began
        writes = aggregator.metrics()["quota_usage_writes_total"] - writes
        print(f"\n{NODES} nodes, {len(uids)} pods: all written after {loaded:.1f} s, peak {peak_mib(pid):.0f} MiB,",
              f"{(cpu_seconds(pid) - cpu) / elapsed:.3f} cores, {writes / NODES / elapsed * 30:.2f} writes per node and 30 s")
    finally:
        aggregator.stop()
