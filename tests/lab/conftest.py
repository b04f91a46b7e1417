import os

import pytest

from harness.api import load
from harness.binary import Daemon
from harness.burners import SCENARIO
from harness.lab import Boot, Lab, script
from harness.objects import namespace


@pytest.fixture(scope="session")
def boot():
    """Gives the lab for a Boot, and boots it only if that differs. LAB_KEEP=1 leaves it up afterwards."""
    labs = []

    def on(wanted):
        if not labs or labs[-1].boot != wanted:
            labs.append(Lab(wanted))
        return labs[-1]

    yield on
    if not os.environ.get("LAB_KEEP"):
        script("down")


@pytest.fixture(scope="module")
def cgroup_version():
    return 2


@pytest.fixture(scope="module")
def lab(boot, cgroup_version):
    """An empty node with the agent running."""
    running = boot(Boot(cgroup_version=cgroup_version))
    running.clear()
    running.start_agent()
    return running


@pytest.fixture(autouse=True)
def journal(lab):
    """pytest shows it when a test fails."""
    yield
    print(lab.ssh("journalctl -u nodeledger -o cat -n 40; tail -n 30 /var/log/pods/nodeledger_*/*/* 2>&1", check=False))


@pytest.fixture
def empty(lab):
    lab.clear()
    return lab


@pytest.fixture(scope="module")
def start_aggregator(lab, tmp_path_factory):
    """Starts one beside the control plane. Afterwards it removes what the quota scenario leaves behind."""
    folder = tmp_path_factory.mktemp("aggregator")
    kubeconfig = lab.kubeconfig_of("nodeledger", "nodeledger-aggregator")
    daemons = []
    yield lambda *flags: daemons.append(Daemon(folder / "log", "aggregate", "--kubeconfig", kubeconfig, *flags))
    for daemon in daemons:
        daemon.stop()
        print(daemon.log)
    lab.delete(namespace("batch"))


@pytest.fixture(scope="module")
def bare(lab):
    """A cluster and a node that have never seen nodeledger, with one pinned pod and two busy ones."""
    lab.uninstall()
    lab.launch(load("tests/lab/scenarios/init-holds-cpus.yaml")[0], *SCENARIO)
    yield lab
    lab.uninstall()
    lab.delete(namespace("batch"))
    lab.install()


@pytest.fixture(scope="module")
def release(bare):
    """Runs helm."""
    yield bare.helm
    bare.drop_release()
