"""The package and the chart, installed as the manual says, on each version of Kubernetes. The tests of one version
follow on from one another."""

import pytest

from harness import TOP, attributes
from harness.api import load
from harness.helm import CHART
from harness.lab import APT, KUBELET_FLAGS, PINNED, SHARE, USUAL_CONFIG, VERSIONS, Boot, steady_codes, wait
from harness.manual import commands
from harness.objects import container, pod


@pytest.fixture(scope="module", params=VERSIONS)
def lab(boot, request):
    """A cluster that has never seen nodeledger, with a pinned pod. The kubelet's flags override its file's policy."""
    running = boot(Boot(request.param))
    running.clear()
    running.uninstall()
    flags = running.ssh(f"cat {KUBELET_FLAGS}")
    running.ssh(f"cat >{KUBELET_FLAGS}", input=flags.replace('="', '="--topology-manager-policy=restricted '))
    running.restart_kubelet(USUAL_CONFIG)
    running.launch(load("tests/lab/scenarios/init-holds-cpus.yaml")[0])
    yield running
    running.uninstall()
    running.clear()
    running.ssh(f"cat >{KUBELET_FLAGS}", input=flags)
    running.restart_kubelet(USUAL_CONFIG)
    running.install()


def published(lab):
    return lab.published(), attributes(lab.topology(lab.node)).get("topologyManagerPolicy")


def findings(lab):
    return steady_codes(lab.state().get("findings", []))


def test_the_package_publishes_the_kubelets_figures_and_policy(lab, tmp_path):
    _, manifests, policy = commands("install.md", "1. Prepare the cluster")
    lab.follow(manifests + policy * (lab.boot.minor >= 31))
    (tmp_path / "deploy").symlink_to(TOP / "deploy")
    (kubeconfig,) = commands("install.md", "2. Make a kubeconfig for each node")
    lab.follow(kubeconfig.replace("NODE", lab.node), folder=tmp_path)
    (SHARE / "kubeconfig").write_text((tmp_path / "kubeconfig").read_text())
    (on_the_node,) = commands("install.md", "3. Install on the node")
    assert "held but unlisted" in lab.ssh("set -e; cd /share\n" + on_the_node.replace("apt ", APT + " "))
    wait(lambda: published(lab), (PINNED, "restricted"))
    lab.uninstall()


def test_the_chart_publishes_them_too(lab):
    lab.helm("install", "nodeledger", CHART, "--create-namespace", "--wait")
    wait(lambda: published(lab), (PINNED, "restricted"))
    wait(lambda: findings(lab), ["unlisted-cpus"])


def test_a_sidecar_is_no_waste(lab):
    if lab.boot.minor < 29:
        pytest.skip("this version has no sidecars")
    item = pod("with-sidecar", container(cpu="100m", memory="64Mi"), initContainers=[container("proxy", sidecar=True, cpu="2", memory="64Mi")])
    lab.launch(item)
    wait(lambda: "proxy: cpu=2-3" in lab.state()["pods"]["default/with-sidecar"])
    assert (lab.published()[0], findings(lab)) == ("4/2/0", ["unlisted-cpus"])
    lab.delete(item, "?gracePeriodSeconds=1")


def test_an_uninstall_withdraws_the_object(lab):
    lab.helm("uninstall", "nodeledger")
    assert lab.topology(lab.node) is None
