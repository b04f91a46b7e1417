"""A kubelet with --root-dir. Its device checkpoint, its keys and its configuration stay in /var/lib/kubelet."""

import pytest

from harness import attributes
from harness.helm import CHART, sets
from harness.lab import KUBELET_FLAGS, wait
from harness.objects import container, pod

NIC = "example.com/nic"
# The init container holds both devices of zone 1, and podresources lists one.
HELD = ["1/1/1", "2/2/0"]


@pytest.fixture(scope="module")
def moved(lab):
    flags = lab.ssh(f"cat {KUBELET_FLAGS}")

    def restart(with_flags, root):
        lab.clear()
        lab.ssh(f"systemctl stop kubelet && cat >{KUBELET_FLAGS} && rm -f {root}/pod-resources/* && systemctl start kubelet", input=with_flags)
        wait(lambda: lab.ssh(f"test -S {root}/pod-resources/kubelet.sock && echo up", check=False))

    restart(flags.replace('="', '="--root-dir=/data/kubelet '), "/data/kubelet")
    lab.start_device_plugin()
    lab.launch(pod("holder", container(**{NIC: 1}), initContainers=[container("setup", **{NIC: 2}) | {"command": ["true"]}]))
    yield lab
    lab.drop_release()
    lab.uninstall()
    restart(flags, "/var/lib/kubelet")
    lab.install()


def published(lab):
    return lab.published(NIC), attributes(lab.topology(lab.node)).get("topologyManagerPolicy")


def test_the_package_finds_it_unaided(moved):
    moved.start_agent()
    wait(lambda: published(moved), (HELD, "single-numa-node"))


def test_the_chart_needs_only_its_path(moved):
    moved.uninstall()
    values = sets("kubelet.rootDir=/data/kubelet", "aggregator.enabled=false", "host.seLinuxType=spc_t")
    moved.helm("install", "nodeledger", CHART, "--create-namespace", "--wait", *values)
    wait(lambda: published(moved), (HELD, "single-numa-node"))
    _, pid = moved.agent_pod()
    assert moved.ssh(f"find /proc/{pid}/root/host/ /proc/{pid}/root/empty -name token -o -name '*.key'") == ""


def test_the_chart_reads_files_that_it_is_shown(moved):
    files = "kubelet.configFiles={/var/lib/kubelet/config.yaml,/var/lib/kubelet/kubeadm-flags.env}"
    for values, policy in (([], None), ([files], "single-numa-node")):
        moved.helm("upgrade", "nodeledger", CHART, "--reuse-values", "--wait", *sets("kubelet.configFrom=file", *values))
        wait(lambda: published(moved), (HELD, policy))
