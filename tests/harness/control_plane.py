"""A real etcd and kube-apiserver on loopback, without kubelets."""

import contextlib
import random
import socket
import subprocess

from harness import TOP
from harness.api import Api, path_of
from harness.objects import manifest, namespace


def free_ports(count):
    """Below the kernel's ephemeral range, so that no outgoing connection takes one before its server starts."""
    sockets = []
    while len(sockets) < count:
        with contextlib.suppress(OSError):
            sockets.append(socket.create_server(("127.0.0.1", random.SystemRandom().randrange(20_000, 32_000))))
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


class ControlPlane(Api):
    def __init__(self, folder):
        self.folder = folder
        try:
            self.run("up", *free_ports(3))
        except subprocess.CalledProcessError:
            self.run("down")
            raise
        super().__init__(folder / "admin.kubeconfig")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.run("down")

    def run(self, *arguments):
        subprocess.run([TOP / "tests/lab/control-plane", self.folder, *map(str, arguments)], check=True)

    def install(self):
        """The CRDs and roles that we ship. Daemons under test get no other rights."""
        self.apply_manifests()
        self.add_namespace("default")
        self.agent_kubeconfig = self.kubeconfig_of("nodeledger", "nodeledger")
        self.aggregator_kubeconfig = self.kubeconfig_of("nodeledger", "nodeledger-aggregator")

    def add_namespace(self, name, **metadata):
        self.ensure(namespace(name, **metadata), manifest("v1", "ServiceAccount", "default", name))
        return name

    def register(self, node_name):
        return self.create(manifest("v1", "Node", node_name))

    def start_pod(self, pod, node_name, **status):
        """Does the scheduler's part and the kubelet's."""
        created = self.create(pod | {"spec": pod["spec"] | {"nodeName": node_name}})
        return self.patch(path_of(created) + "/status", {"status": {"phase": "Running"} | status})
