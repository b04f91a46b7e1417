"""100,000 pod changes. For their number the pod watch is a stand-in; everything else goes to a real API server."""

import json
import os
import queue
import re
import shutil
import time
import uuid
from pathlib import Path

from harness import GI, eventually, triples
from harness.binary import Daemon
from harness.control_plane import ControlPlane
from harness.node import Node
from harness.objects import container, pod
from harness.proxy import Proxy

CHANGES = int(os.environ.get("SOAK_CHANGES", 100_000))
PODS, BATCH, LOOKS = 110, 10, 10


class Churn:
    def __init__(self, node):
        self.node, self.events, self.running, self.count = node, queue.Queue(), [], 0

    def answer(self, _, path):
        if path.startswith("/api/v1/pods?"):
            return (200, iter(self.events.get, None) if "watch=true" in path else {"metadata": {"resourceVersion": "1"}, "items": []})

    def tell(self, kind, item):
        self.events.put(json.dumps({"type": kind, "object": item}) + "\n")

    def add(self):
        """Every tenth pod is pinned, to one of twelve CPUs in turn."""
        self.count += 1
        item = pod(f"pod-{self.count}", container(cpu="1", memory="1Gi"), namespace=f"space-{self.count}") | {"status": {"phase": "Running"}}
        item["metadata"]["uid"] = str(uuid.uuid4())
        held = {} if self.count % BATCH else {"cpus": [1 + self.count // BATCH % 12], "memory": [("memory", GI // 8, [0])]}
        self.tell("ADDED", item)
        self.node.listed[f"space-{self.count}", f"pod-{self.count}"] = self.node.checkpointed[item["metadata"]["uid"]] = {"main": held}
        self.running.append((item, self.node.add_cgroup(item)))

    def remove(self):
        item, cgroup = self.running.pop(0)
        self.node.end(item)
        del self.node.checkpointed[item["metadata"]["uid"]]
        shutil.rmtree(cgroup)
        self.tell("DELETED", item)

    def turn(self):
        for _ in range(BATCH):
            self.add()
            if len(self.running) > PODS:
                self.remove()
        self.node.checkpoint()


def look(agent):
    time.sleep(3)  # for two passes over the cgroups, so that every pod has rates
    series = len(agent.metrics())
    time.sleep(1)
    private = int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{agent.process.pid}/status").read_text())[1])
    return {"private KiB": private, "descriptors": len(os.listdir(f"/proc/{agent.process.pid}/fd")), "series": series}


def test_memory_descriptors_and_series_stay_flat(tmp_path):
    api = ControlPlane(tmp_path / "api")
    node = Node(tmp_path, zones={0: range(16), 1: range(16, 32)}).start_kubelet()
    churn, proxy, agent = Churn(node), Proxy(api), None
    try:
        api.install()
        api.register(node.name)
        proxy.intercept = churn.answer
        kubeconfig = api.write_kubeconfig(tmp_path / "kubeconfig", {"server": proxy.url})
        agent = Daemon(tmp_path / "log", *node.flags, "--kubeconfig", kubeconfig, "--usage-interval=500ms", "--report-interval=1s", "--enforce=cpu")
        eventually(agent.is_ready)
        looks = []
        for _ in range(LOOKS):
            for _ in range(CHANGES // LOOKS // (2 * BATCH)):
                churn.turn()
            eventually(lambda: triples(api.topology(node.name)), ["16/15/4", "16/16/16"])
            looks.append(look(agent))
            print(looks[-1])
        for figure, slack in {"private KiB": 512, "descriptors": 3, "series": 3}.items():
            assert min(each[figure] for each in looks[-3:]) <= max(each[figure] for each in looks[:3]) + slack
    finally:
        churn.events.put(None)
        agent and agent.stop()
        proxy.stop()
        node.stop_kubelet()
        api.run("down")
