"""The lab as tests use it: a real kubelet under QEMU, with the agent from the Debian package."""

import json
import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness import TOP, eventually, series, triples
from harness.api import OWN, Api, load, path_of
from harness.binary import BINARY
from harness.helm import helm
from harness.objects import KOORDINATOR_CRD

FOLDER = Path(os.environ.get("LAB_DIR", Path.home() / ".cache/nodeledger-lab"))
SHARE = FOLDER / "share"
# The guest's CPUs are emulated, so everything there takes its time.
PATIENCE = 300
APT = "DEBIAN_FRONTEND=noninteractive apt-get -qy"
VERSIONS = ["1.23.6", "1.25.3", "1.29.4", "1.31.4", "1.33.4", "1.34.3"]
DROP_INS = "/etc/systemd/system/nodeledger.service.d"
KUBELET_FLAGS = "/var/lib/kubelet/kubeadm-flags.env"
USUAL_CONFIG = (TOP / "tests/lab/guest/var/lib/kubelet/config.yaml").read_text()
# What is published with the first pod of init-holds-cpus.yaml. Of the three CPUs that it holds, podresources lists one.
PINNED = ["4/2/2", "4/4/1"]


def script(*arguments, **options):
    return subprocess.run([TOP / "tests/lab/lab", *arguments], text=True, **({"check": True} | options))


def steady_codes(findings):
    """Without those that depend on load. The guest's services are not confined, so they do disturb pinned pods."""
    of_load = ("foreign-work", "device-interrupts", "softirq-load", "stolen-time", "memory-overpromised")
    return [each["code"] for each in findings if each["code"] not in of_load]


def wait(probe, expected=True):
    return eventually(probe, expected, PATIENCE)


@dataclass(frozen=True)
class Boot:
    version: str = os.environ.get("LAB_KUBERNETES", VERSIONS[-1])
    shape: str = "two-zones"
    cgroup_version: int = 2

    @property
    def minor(self):
        return int(self.version.split(".")[1])

    @property
    def cpus(self):
        """By zone."""
        zones, each = (2, 4) if self.shape == "two-zones" else (4, 8)
        return [set(range(zone * each, zone * each + each)) for zone in range(zones)]

    @property
    def devices(self):
        """The device plugin's, by zone."""
        return [{"d0"}, {"d1", "d2"}, set(), {"d3"}][: len(self.cpus)]


class Lab(Api):
    node = "node-1"

    def __init__(self, boot):
        self.boot, self.cgroup_version = boot, boot.cgroup_version
        arguments = "systemd.unified_cgroup_hierarchy=0" if boot.cgroup_version == 1 else ""
        booted = FOLDER / "run/booted"
        is_up = booted.exists() and script("ssh", "true", check=False, capture_output=True).returncode == 0
        if not is_up or booted.read_text() != f"{boot.version} {boot.shape} {arguments}\n":
            script("down")
            script("up", env=os.environ | {"LAB_KUBERNETES": boot.version, "LAB_SHAPE": boot.shape, "LAB_KERNEL_ARGS": arguments})
        super().__init__(FOLDER / "run/admin.kubeconfig")
        self.ensure(KOORDINATOR_CRD)
        subprocess.run(["cpack", "--config", Path(BINARY).with_name("CPackConfig.cmake"), "-B", SHARE], check=True)
        subprocess.run([TOP / "scripts/image", SHARE / "image.tar"], check=True)
        shutil.copy(self.kubeconfig, SHARE)
        self.ssh("ctr -n k8s.io images import /share/image.tar && sysctl -q kernel.perf_event_paranoid=2")
        self.install()

    def install(self):
        """The plain manifests, and the package with the sampler on."""
        self.apply_manifests()
        self.give_account("kubeconfig", f"node {self.node}")
        self.ssh(APT + " install --reinstall /share/nodeledger.deb")
        self.drop_in("bpf")

    def uninstall(self):
        """Leaves nothing of ours on the node or in the cluster."""
        self.ssh(f"{APT} purge nodeledger; rm -rf /etc/nodeledger /etc/default/nodeledger {DROP_INS}")
        for file in sorted((TOP / "deploy").glob("*.yaml")) + sorted((TOP / "deploy/crds").iterdir()):
            for item in load(file) if file.name != "kustomization.yaml" else []:
                self.delete(item)

    def give_account(self, file, account):
        """`account` is the arguments of deploy/kubeconfig-for."""
        (SHARE / "account").write_text(self.follow(f"deploy/kubeconfig-for {account}"))
        self.ssh(f"install -Dm 600 /share/account /etc/nodeledger/{file}")

    def helm(self, *arguments):
        return helm(*arguments, "--timeout=10m", kubeconfig=self.kubeconfig)

    def drop_release(self):
        """Removes the chart's release, if there is one, without its hooks."""
        helm("uninstall", "nodeledger", "--no-hooks", kubeconfig=self.kubeconfig, check=False)

    def drop_in(self, name):
        self.ssh(f"install -Dm 644 -t {DROP_INS} /usr/share/nodeledger/{name}.conf && systemctl daemon-reload")

    def agent_pod(self):
        """Its address and its process, once the DaemonSet has one that is current and ready."""

        def find():
            daemon_set = self.get("/apis/apps/v1/namespaces/nodeledger/daemonsets/nodeledger")
            (pod,) = self.get("/api/v1/pods?labelSelector=app.kubernetes.io/component=agent")["items"][:1] or [None]
            status = daemon_set["status"]
            is_current = status["observedGeneration"] == daemon_set["metadata"]["generation"] and status["updatedNumberScheduled"]
            return is_current and status["numberReady"] and pod["status"]["containerStatuses"][0]["ready"] and pod

        return wait(find)["status"]["podIP"], int(self.ssh("pgrep -f '^/usr/bin/nodeledger --root=/host'"))

    def writable_host_mounts(self, pid):
        """Of all that the process can reach under /host, submounts included."""
        points = [line.split()[4] for line in self.ssh(f"cat /proc/{pid}/mountinfo").splitlines()]
        probes = [f"test ! -w /proc/{pid}/root{point} || echo {point}" for point in points if point.startswith("/host")]
        assert probes
        return sorted(self.ssh("; ".join(probes)).split())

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

    def metrics(self, pod_address=None):
        """Of the unit, or of one of the chart's pods."""
        where = f"-k -H 'Authorization: Bearer {self.token}' https://{pod_address}" if pod_address else "127.0.0.1"
        return series(self.ssh(f"curl -sf {where}:9846/metrics"))

    def follow(self, commands, kubeconfig=None, folder=TOP):
        """Runs shell commands of the manual, by default as an administrator, and gives their output."""
        environment = os.environ | {"KUBECONFIG": str(kubeconfig or self.kubeconfig), "PATH": f"{FOLDER}/run/kubernetes/bin:{Path(BINARY).parent}:{os.environ['PATH']}"}
        return subprocess.run(["bash", "-ec", commands], cwd=folder, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout

    def dump(self, *flags):
        return json.loads(self.ssh(shlex.join(["nodeledger", "--dump", "--kubeconfig=/share/admin.kubeconfig", *flags])))

    def published(self, resource="cpu"):
        return triples(self.topology(self.node), resource)

    def state(self):
        """The spec of the node's NodeState."""
        return self.get(f"{OWN}/nodestates/{self.node}")["spec"]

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

    def delete_pods(self, grace):
        for item in self.get("/api/v1/pods")["items"]:
            self.request("DELETE", path_of(item | {"apiVersion": "v1", "kind": "Pod"}) + f"?gracePeriodSeconds={grace}")

    def clear(self):
        """Deletes every pod, and waits until the kubelet has removed them."""
        self.delete_pods(grace=1)
        wait(lambda: self.get("/api/v1/pods")["items"], [])
        wait(lambda: self.ssh("find /sys/fs/cgroup/ -type d -name 'kubepods*-pod*' 2>/dev/null", check=False), "")

    def restart_kubelet(self, settings):
        """With this configuration, and as a node that holds nothing."""
        state = "/var/lib/kubelet"
        # Only a restart ends the wait for a volume in an older kubelet, so the pods go by force.
        self.delete_pods(grace=0)
        self.ssh(f"systemctl stop kubelet && rm -f {state}/*_state && cat >{state}/config.yaml && systemctl start kubelet", input=settings)
        wait(lambda: self.ssh(f"test -e {state}/memory_manager_state && test -S {state}/device-plugins/kubelet.sock && echo up", check=False))
        self.clear()

    def start_device_plugin(self):
        for file in ("tests/lab/device_plugin.py", "tests/harness/protobuf.py"):
            shutil.copy(TOP / file, SHARE)
        self.ssh("systemctl stop nic 2>/dev/null; systemd-run -q --collect --unit nic python3 -B /share/device_plugin.py")
        wait(lambda: self.get(f"/api/v1/nodes/{self.node}")["status"]["allocatable"]["example.com/nic"], str(sum(map(len, self.boot.devices))))
