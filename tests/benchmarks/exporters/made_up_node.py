"""A node of any size behind a stand-in kubelet, whose changes take as little time as they can."""

import itertools
import os
import random
import time

from harness import GI, MI, protobuf
from harness.host import cpu_list, write
from harness.node import Node
from harness.objects import container, pod

BURST = 3
ORDERS = 7  # of the reply to GetAllocatableResources, which are encoded in advance


def shuffled(items):
    """The kubelet takes its pods, CPUs and devices from Go maps, so each reply has another order."""
    return random.sample(list(items), len(items))


class MadeUpNode(Node):
    def __init__(self, folder, name, api, size):
        per_zone = size.cpus // size.zones
        self.zones = {zone: range(zone * per_zone, (zone + 1) * per_zone) for zone in range(size.zones)}
        self._replies, self.is_notified = {}, False
        super().__init__(folder, name, self.zones)
        self.api, self.notify_file = api, self.root / "notify"
        self._add_what_peers_read()
        self.allocatable["devices"] = [("example.com/vf", f"0000:3b:{i:05x}", [i % size.zones]) for i in range(size.devices)]
        self._free = {zone: list(cpus[2:]) for zone, cpus in self.zones.items()}
        api.register(name)
        self.pods = [self.start_pod(f"pod-{i}", i < size.pinned) for i in range(size.pods - BURST)]
        for i, running in enumerate(self.pods):
            self._hold(running, i % size.zones if i < size.pinned else None)
        self.checkpoint()
        self._encode_replies()

    def _add_what_peers_read(self):
        system = self.root / "sys/devices/system"
        write(system / "memory/block_size_bytes", f"{10 * GI:x}\n")
        (self.root / "sys/bus/node/devices").mkdir(parents=True)
        for zone, cpus in self.zones.items():
            (self.root / f"sys/bus/node/devices/node{zone}").symlink_to(system / f"node/node{zone}")
            write(system / f"node/node{zone}/cpulist", cpu_list(cpus) + "\n")
            write(system / f"node/node{zone}/memory{zone}/state", "online\n")
            for cpu in cpus:
                (system / f"node/node{zone}/cpu{cpu}").symlink_to(f"../../cpu/cpu{cpu}")
        self.configure(apiVersion="kubelet.config.k8s.io/v1beta1", topologyManagerPolicy="single-numa-node", topologyManagerScope="container")

    def create_pod(self, name, is_pinned):
        resources = {"cpu": "2", "memory": "64Mi"} if is_pinned else {"requests": {"cpu": "100m", "memory": "64Mi"}}
        return self.api.create(pod(f"{self.name}-{name}", container(**resources), labels={"app": name}, nodeName=self.name))

    def run_pod(self, created):
        status = {"name": "main", "containerID": "containerd://" + "a" * 64, "state": {"running": {}}}
        status |= {"image": "busybox", "imageID": "sha256:" + "b" * 64, "ready": True, "restartCount": 0}
        path = f"/api/v1/namespaces/default/pods/{created['metadata']['name']}/status"
        return self.api.patch(path, {"status": {"phase": "Running", "containerStatuses": [status]}}, "kubelet")

    def start_pod(self, name, is_pinned):
        return self.run_pod(self.create_pod(name, is_pinned))

    def _hold(self, running, zone):
        held = {} if zone is None else {"cpus": [self._free[zone].pop(), self._free[zone].pop()], "memory": [("memory", 64 * MI, [zone])]}
        self.listed["default", running["metadata"]["name"]] = {"main": held}
        self.checkpointed[running["metadata"]["uid"]] = {"main": held}

    def _drop(self, running, zone):
        self.end(running)
        self._free[zone] += self.checkpointed.pop(running["metadata"]["uid"])["main"]["cpus"]

    def _encode_replies(self):
        orders = [{kind: shuffled(items) for kind, items in self.allocatable.items()} for _ in range(ORDERS)]
        self._replies = {"List": self._list_replies(), "GetAllocatableResources": itertools.cycle([protobuf.allocation(1, **order) for order in orders])}

    def _list_replies(self):
        def reordered(held):
            return held | {"cpus": shuffled(held.get("cpus", []))}

        pods = [{name: {"main": reordered(held["main"])} for name, held in shuffled(self.listed.items())} for _ in range(2)]
        return itertools.cycle([protobuf.list_response(each) for each in pods])

    def _reply(self, method):
        return next(self._replies[method])

    def free_cpus(self):
        return len(self.allocatable["cpus"]) - sum(len(held["main"].get("cpus", [])) for held in self.checkpointed.values())

    def prepare(self, running, allocates):
        """Returns a function that makes the change, as the kubelet and its hook would, and tells when."""
        (self._hold if allocates else self._drop)(running, 0)
        real, self.state = self.state, self.root / "drafts"
        self.checkpoint()
        drafts, self.state = self.state, real
        listed = self._list_replies()

        def commit():
            self._replies["List"] = listed
            start = time.perf_counter()
            for name in ("cpu_manager_state", "memory_manager_state"):
                os.rename(f"{drafts}/{name}", f"{real}/{name}")
            if self.is_notified:
                os.close(os.open(self.notify_file, os.O_WRONLY | os.O_TRUNC))
            return start

        return commit
