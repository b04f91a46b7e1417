"""A made-up node with a stand-in kubelet.

Zone 0 has CPUs 0-3, of which 0 is reserved, and zone 1 has 4-7. Each has 10Gi, of which pods may have 8Gi.
"""

import collections
import contextlib
import json
import os
from concurrent.futures import ThreadPoolExecutor

import grpc

from harness import GI, binary, protobuf
from harness.host import cpu_list, write, write_cgroup, write_machine

# Parts of the status of its Node object.
ALLOCATABLE = {"cpu": "7", "memory": "16Gi", "pods": "110"}
READY = {"conditions": [{"type": "Ready", "status": "True"}], "nodeInfo": {"kubeletVersion": "v1.34.3"}}


class Node:
    def __init__(self, folder, name="node-1", zones=None):
        zones = zones or {0: range(4), 1: range(4, 8)}
        self.name, self.root = name, folder / name
        self.state = self.root / "var/lib/kubelet"
        self.socket = self.state / "pod-resources/kubelet.sock"
        self.cgroups = self.root / "sys/fs/cgroup"
        self.online = [cpu for cpus in zones.values() for cpu in cpus]
        self.allocatable = {"cpus": self.online[1:], "memory": [("memory", 8 * GI, [z]) for z in zones], "devices": []}
        self.listed = {}  # allocations by (namespace, name), then container
        self.checkpointed = {}  # allocations by UID, then container
        self.objects = []  # for dump()
        self.tamper = lambda reply, context: reply
        self.calls = collections.Counter()  # by method
        self._server = None
        write_machine(self.root, zones)
        write(self.cgroups / "cgroup.controllers", "cpu memory\n")
        (self.cgroups / "kubepods").mkdir()
        self.socket.parent.mkdir(parents=True)
        (self.state / "plugins_registry").mkdir()
        os.utime(self.state / "plugins_registry", (0, 0))
        self.configure(topologyManagerPolicy="single-numa-node")
        self.checkpoint()

    @property
    def flags(self):
        return ["--root", self.root, "--node-name", self.name]

    def configure(self, **settings):
        managers = {"cpuManagerPolicy": "static" if self.allocatable["cpus"] else "none", "memoryManagerPolicy": "Static" if self.allocatable["memory"] else "None"}
        write(self.state / "config.yaml", json.dumps({"kind": "KubeletConfiguration"} | managers | settings))

    def _reply(self, method):
        return protobuf.list_response(dict(self.listed)) if method == "List" else protobuf.allocation(1, **self.allocatable)

    def start_kubelet(self):
        def handler(method):
            def answer(_, context):
                self.calls[method] += 1
                return self.tamper(self._reply(method), context)

            return grpc.unary_unary_rpc_method_handler(answer)

        methods = {method: handler(method) for method in ("List", "GetAllocatableResources")}
        self._server = grpc.server(ThreadPoolExecutor(2), [grpc.method_handlers_generic_handler("v1.PodResourcesLister", methods)])
        # A socket's address is short, so it is bound elsewhere and moved here.
        short = f"/tmp/nodeledger-{id(self._server):x}.sock"
        self._server.add_insecure_port(f"unix:{short}")
        self._server.start()
        type(self.socket)(short).rename(self.socket)
        return self

    def stop_kubelet(self):
        if self._server:
            self._server.stop(0).wait()
        self._server = None

    def register_driver(self):
        write(self.state / "plugins_registry/driver.sock", "")

    def checkpoint(self):
        def entries(kind, convert):
            held = {uid: {c: convert(a[kind]) for c, a in pod.items() if a.get(kind)} for uid, pod in self.checkpointed.items()}
            return {uid: containers for uid, containers in held.items() if containers}

        taken = {cpu for pod in entries("cpus", list).values() for cpus in pod.values() for cpu in cpus}
        cpu = {"policyName": "static" if self.allocatable["cpus"] else "none", "entries": entries("cpus", cpu_list)}
        write(self.state / "cpu_manager_state", json.dumps(cpu | {"defaultCpuSet": cpu_list(set(self.online) - taken)}))

        blocks = entries("memory", lambda held: [{"type": t, "size": size, "numaAffinity": z} for t, size, z in held])
        memory = {"policyName": "Static" if self.allocatable["memory"] else "None", "entries": blocks}
        write(self.state / "memory_manager_state", json.dumps(memory | {"machineState": self._memory_totals(blocks)}))

        devices = [
            {"PodUID": uid, "ContainerName": name, "ResourceName": resource, "DeviceIDs": {z: [id] for z in zones or [-1]}}
            for uid, pod in entries("devices", list).items()
            for name, held in pod.items()
            for resource, id, zones in held
        ]
        registered = {}
        for resource, id, _ in self.allocatable.get("devices", []):
            registered.setdefault(resource, []).append(id)
        data = {"PodDeviceEntries": devices, "RegisteredDevices": registered}
        write(self.state / "device-plugins/kubelet_internal_checkpoint", json.dumps({"Data": data}))

    @contextlib.contextmanager
    def stalling_scans(self):
        """A pipe in a checkpoint's place blocks whoever opens it, as a hung disk would."""
        pipe = self.state / "pipe"
        os.mkfifo(pipe)
        os.link(pipe, self.state / "draft")
        (self.state / "draft").rename(self.state / "cpu_manager_state")
        try:
            yield
        finally:
            self.checkpoint()
            os.close(os.open(pipe, os.O_RDWR))
            pipe.unlink()

    def _memory_totals(self, blocks):
        totals = {}
        for block in (block for pod in blocks.values() for held in pod.values() for block in held):
            left = block["size"]
            for zone in block["numaAffinity"]:
                table = totals.setdefault(zone, {"memoryMap": {}})["memoryMap"].setdefault(block["type"], {"reserved": 0})
                part = min(left, 8 * GI - table["reserved"])
                table["reserved"] += part
                left -= part
        return totals

    def admit(self, pod, unlisted=None, phase="Running", **allocations):
        """Gives a pod these allocations, by container. Those in `unlisted` are in the checkpoints only."""
        metadata = pod["metadata"]
        metadata.setdefault("uid", "uid-" + metadata["name"])
        self.objects.append(pod | {"spec": pod["spec"] | {"nodeName": self.name}, "status": pod.get("status", {}) | {"phase": phase}})
        self.listed[metadata["namespace"], metadata["name"]] = allocations
        self.checkpointed[metadata["uid"]] = allocations | (unlisted or {})
        self.checkpoint()
        return pod

    def end(self, pod):
        """Like the kubelet, it leaves the checkpoints as they are."""
        del self.listed[pod["metadata"]["namespace"], pod["metadata"]["name"]]

    def add_cgroup(self, pod, **settings):
        folder = self.cgroups / "kubepods/burstable" / f"pod{pod['metadata']['uid']}"
        write_cgroup(folder, **settings)
        return folder

    def one_shot_flags(self):
        for method in ("List", "GetAllocatableResources"):
            write(self.root / "replies" / f"{method}.pb", self._reply(method))
        write(self.root / "objects.json", json.dumps({"kind": "List", "items": self.objects}))
        return [*self.flags, "--podresources-socket", self.root / "replies", "--objects", self.root / "objects.json"]

    def dump(self, *arguments):
        return binary.dump(*self.one_shot_flags(), *arguments)

    def topology(self, *arguments):
        return self.dump(*arguments)["nodeResourceTopology"]
