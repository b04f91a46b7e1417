"""The lab as tests use it: a real kubelet under QEMU, with the agent as a systemd unit."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

from harness import TOP, eventually, series, triples
from harness.api import Api, path_of
from harness.binary import BINARY
from harness.objects import KOORDINATOR_CRD

FOLDER = Path(os.environ.get("LAB_DIR", Path.home() / ".cache/nodeledger-lab"))
SHARE = FOLDER / "share"
# The guest's CPUs are emulated, so everything there takes its time.
PATIENCE = 300


def script(*arguments, **options):
    return subprocess.run([TOP / "tests/lab/lab", *arguments], text=True, **({"check": True} | options))


def wait(probe, expected=True):
    return eventually(probe, expected, PATIENCE)


class Lab(Api):
    node = "node-1"

    def __init__(self, cgroup_version):
        self.cgroup_version = cgroup_version
        if self._running_version() != cgroup_version:
            script("down")
            arguments = "systemd.unified_cgroup_hierarchy=0" if cgroup_version == 1 else ""
            script("up", env=os.environ | {"LAB_KERNEL_ARGS": arguments})
        super().__init__(FOLDER / "run/admin.kubeconfig")
        self.apply_manifests()
        self.ensure(KOORDINATOR_CRD)
        self._install_unit()

    @staticmethod
    def _running_version():
        kind = script("ssh", "stat -fc %T /sys/fs/cgroup", check=False, capture_output=True).stdout.strip()
        return {"cgroup2fs": 2, "tmpfs": 1}.get(kind)

    def _install_unit(self):
        shutil.copy(BINARY, SHARE / "nodeledger")
        shutil.copy(TOP / "systemd/nodeledger.service", SHARE)
        shutil.copy(self.kubeconfig, SHARE)
        self.write_kubeconfig(SHARE / "agent.kubeconfig", token=self.token_of("nodeledger", "nodeledger"))
        self.ssh(
            "install /share/nodeledger /usr/local/bin/ && cp /share/nodeledger.service /etc/systemd/system/"
            " && install -D /share/agent.kubeconfig /etc/nodeledger/kubeconfig"
            " && sysctl -q kernel.perf_event_paranoid=2 && systemctl daemon-reload"
        )

    def ssh(self, command, **options):
        return script("ssh", command, stdout=subprocess.PIPE, **options).stdout

    def start_agent(self, *flags):
        settings = shlex.quote("NODELEDGER_FLAGS=" + " ".join(flags))
        self.ssh(f"echo {settings} >/etc/default/nodeledger && systemctl restart nodeledger")
        wait(self.is_ready)

    def stop_agent(self):
        self.ssh("systemctl stop nodeledger")

    def is_ready(self):
        return self.ssh("curl -s 127.0.0.1:9846/readyz", check=False) == "ok\n"

    def metrics(self):
        return series(self.ssh("curl -s 127.0.0.1:9846/metrics"))

    def dump(self, *flags):
        return json.loads(self.ssh(shlex.join(["nodeledger", "--dump", "--kubeconfig=/share/admin.kubeconfig", *flags])))

    def published(self, resource="cpu"):
        return triples(self.topology(self.node), resource)

    def launch(self, *items):
        """Creates objects in order, and waits for each pod to run before the next."""
        for item in items:
            if item["kind"] != "Pod":
                self.ensure(item)
                continue
            wait(lambda: self.get(f"/api/v1/namespaces/{item['metadata']['namespace']}/serviceaccounts/default"))
            # A new quota refuses pods until its controller has counted.
            wait(lambda: self.request("POST", path_of(item).rsplit("/", 1)[0], item)[0], 201)
            wait(lambda: self.get(path_of(item))["status"]["phase"], "Running")

    def clear(self):
        """Deletes every pod, and waits until the kubelet has removed them."""
        for item in self.get("/api/v1/pods")["items"]:
            self.request("DELETE", path_of(item | {"apiVersion": "v1", "kind": "Pod"}) + "?gracePeriodSeconds=1")
        wait(lambda: self.get("/api/v1/pods")["items"], [])
        wait(lambda: self.ssh("find /sys/fs/cgroup/ -type d -name 'kubepods*-pod*' 2>/dev/null", check=False), "")

    def start_device_plugin(self):
        for file in ("tests/lab/device_plugin.py", "tests/harness/protobuf.py"):
            shutil.copy(TOP / file, SHARE)
        self.ssh("systemctl stop nic 2>/dev/null; systemd-run -q --collect --unit nic python3 -B /share/device_plugin.py")
        wait(lambda: self.get(f"/api/v1/nodes/{self.node}")["status"]["allocatable"]["example.com/nic"], "3")
