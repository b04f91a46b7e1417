"""A small cluster of unlike nodes: real agents on made-up hosts, and a real API server.

It is the cluster in examples/cluster.tar.gz. tests/e2e/test_workstation.py writes that file if UPDATE_GOLDEN is set.
"""

from harness import GI, eventually, history
from harness.api import OWN, path_of
from harness.binary import QUICK, Daemon
from harness.host import Burner
from harness.node import READY, Node
from harness.objects import container, manifest, pod, resource_quota

GPU = "example.com/gpu"
SIXTEEN = {0: range(8), 1: range(8, 16)}


def pinned(name, cpus, gibibytes=1, gpus=0, namespace="ml", **spec):
    return pod(name, container(cpu=str(cpus), memory=f"{gibibytes}Gi", **({GPU: gpus} if gpus else {})), namespace=namespace, **spec)


def topology(name, *available, policy="single-numa-node"):
    """As another exporter writes it, for zones of eight CPUs."""
    zones = [{"name": f"node-{i}", "type": "Node", "resources": [{"name": "cpu", "capacity": "8", "allocatable": "8", "available": str(free)}]} for i, free in enumerate(available)]
    return manifest("topology.node.k8s.io/v1alpha2", "NodeResourceTopology", name, zones=zones, attributes=[{"name": "topologyManagerPolicy", "value": policy}])


class Town:
    def __init__(self, api, folder):
        self.api, self.folder, self.nodes, self.daemons, self.burner = api, folder, {}, {}, Burner()

    def register(self, name, cpus=16, gpus=0, labels=None, status=READY, **spec):
        allocatable = {"cpu": str(cpus), "memory": "16Gi", "pods": "110"} | ({GPU: str(gpus)} if gpus else {})
        created = self.api.create(manifest("v1", "Node", name, None, labels, status=status | {"allocatable": allocatable, "capacity": allocatable}))
        # This also takes off the taint that admission gives a new Node.
        self.api.patch(path_of(created), {"spec": {"taints": []} | spec})

    def add_node(self, name, zones=None, gpus=0, labels=None, **spec):
        node = self.nodes[name] = Node(self.folder, name, zones)
        node.allocatable["devices"] = [(GPU, f"gpu-{i}", [i % 2]) for i in range(gpus)]
        self.register(name, len(node.allocatable["cpus"]), gpus, labels, **spec)
        return node

    def run(self, node, item, uses, cpus=(), gpus=(), **more):
        """Starts a pod that holds these CPUs and GPUs, and uses so many CPUs."""
        running = self.api.start_pod(item, node.name)
        held = {"cpus": list(cpus), "devices": [(GPU, f"gpu-{i}", [i % 2]) for i in gpus]}
        if cpus:
            held["memory"] = [("memory", int(item["spec"]["containers"][0]["resources"]["limits"]["memory"][:-2]) * GI, [2 * cpus[0] // len(node.online)])]
        self.burner.demands[node.add_cgroup(node.admit(running, main=held, **more), memory=GI // 2)] = uses
        return running

    def start_agent(self, node):
        self.daemons[node.name] = Daemon(self.folder / f"{node.name}.log", *node.flags, "--kubeconfig", self.api.agent_kubeconfig, *QUICK, "--no-bpf")

    def state(self, name):
        return self.api.get(f"{OWN}/nodestates/{name}")["spec"]

    def add_history(self):
        """A made-up past, in which the teams held what they hold now, and used less at weekends."""
        lives = {space: history.life_of(self.api, space) for space in ("ml", "trading")}

        def rows_of(day):
            load = (0.45 if day.weekday() > 4 else 0.7 + day.day % 5 / 25) * (1 - (history.today() - day).days / 900)
            ml = history.Team(cpu=9.3 * load, peak=min(9.4, 11 * load), requested=12, pinned=12, gibibytes=1.8, requested_gibibytes=8, pods=4, devices={GPU: 3})
            trading = history.Team(cpu=1.1 * load, peak=1.15, requested=3.5, pinned=3, gibibytes=0.9, requested_gibibytes=1, pods=2)
            return {("Namespace/ml", lives["ml"]): ml, ("ResourceQuota/ml/team", lives["ml"]): ml,
                    ("Namespace/trading", lives["trading"]): trading, ("NoQuota/trading/pods", lives["trading"]): trading}

        for item in history.full(rows_of):
            self.api.create(item)

    def build(self):
        for space in ("ml", "trading"):
            self.api.add_namespace(space)
        gpu_a, gpu_b = (self.add_node(name, SIXTEEN, 4, {"pool": "gpu"}) for name in ("gpu-a", "gpu-b"))
        self.run(gpu_a, pinned("etl", 6, 2), 5.5, range(2, 8))
        self.run(gpu_a, pinned("train-0", 2, 2, 1), 1.9, [8, 9], [1])
        self.run(gpu_a, pinned("train-1", 2, 2, 1), 1.9, [10, 11], [3])
        self.run(gpu_b, pinned("notebook", 2, 2, 1), 0.01, [8, 9], [1])
        edge = self.add_node("edge-a", labels={"pool": "edge"})
        setup = [container("setup", cpu="3", memory="1Gi")]
        self.run(edge, pinned("feed", 1, namespace="trading", initContainers=setup), 0.9, [4], unlisted={"setup": {"cpus": [4, 5, 6]}})
        self.run(edge, pod("web", container(cpu="500m"), namespace="trading"), 0.2)
        self.add_node("edge-b", labels={"pool": "edge"}, taints=[{"key": "team", "value": "trading", "effect": "NoSchedule"}])
        self.register("rte-a")
        self.api.create(topology("rte-a", 2, 8))
        self.register("down-a", status={"conditions": [{"type": "Ready", "status": "Unknown", "reason": "NodeStatusUnknown"}]})
        self.api.create(pinned("giant", 9))
        self.api.create(resource_quota("ml", "team", {"requests.cpu": "40"}))
        self.add_history()
        for node in self.nodes.values():
            self.start_agent(node.start_kubelet())
        self.daemons["aggregator"] = Daemon(self.folder / "aggregator.log", "aggregate", "--kubeconfig", self.api.aggregator_kubeconfig, *QUICK, "--no-bpf")
        eventually(lambda: all("unmeasured" not in held for name in self.nodes for held in self.state(name)["pods"].values()), seconds=60)
        eventually(lambda: len(self.api.usage("ml", "team")["topConsumers"]), 4)
        return self

    def stop(self):
        codes = {daemon.stop() for daemon in self.daemons.values()}
        for node in self.nodes.values():
            node.stop_kubelet()
        self.burner.stop()
        assert codes <= {0, -9}
