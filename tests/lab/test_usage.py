"""Real use of real cgroups: by the BPF sampler on version 2, and by per-CPU counters on version 1."""

import json

import pytest

from harness import amount, named
from harness.api import load
from harness.helm import render, sets
from harness.lab import wait
from harness.objects import container, pod

LOOP = "sh -c 'while :; do :; done'"


@pytest.fixture(scope="module", params=[2, 1], ids=["v2", "v1"])
def cgroup_version(request):
    return request.param


def measure(lab, script):
    """A busy pod's CPU use, and the share of it in zone 1."""
    lab.launch(pod("busy", container(cpu="500m") | {"command": ["sh", "-c", script]}))
    usage = named(lab.dump("--sample=30s")["pods"], "busy")["usage"]
    print(usage)
    assert usage["throttled"] > 0.5
    return float(amount(usage["cpu"])), float(amount(usage["zones"]["1"]["cpu"]) / amount(usage["cpu"]))


def test_a_pod_held_to_one_zone_reads_its_limit_there(empty):
    cpus, in_zone_1 = measure(empty, f"taskset f0 {LOOP}")
    assert cpus == pytest.approx(0.5, rel=0.05)
    assert in_zone_1 >= 0.95
    wait(lambda: empty.metrics()['zone_shared_pool_used_cores{zone="1"}'], pytest.approx(0.5, rel=0.1))


def test_one_loop_in_each_zone_splits_evenly(empty):
    cpus, in_zone_1 = measure(empty, f"taskset 0f {LOOP} & taskset f0 {LOOP}")
    assert cpus == pytest.approx(0.5, rel=0.05)
    assert in_zone_1 == pytest.approx(0.5, abs=0.1)


def test_libcgroup_finds_the_hosts_cgroups_wherever_a_container_has_them(empty):
    empty.launch(pod("idle"))
    mounts = "mkdir -p /run/host/elsewhere && mount --rbind /sys/fs/cgroup /run/host/elsewhere"
    dump = "nodeledger --dump --sample=0s --root=/run/host"
    sys = "mkdir -p /run/host/sys /run/host/var && mount --bind /sys /run/host/sys && mount --rbind /var /run/host/var"
    ledger = json.loads(empty.ssh(f"unshare --mount sh -c '{sys} && {mounts} && test ! -e /run/host/sys/fs/cgroup/kubepods.slice && {dump}'"))
    assert amount(named(ledger["pods"], "idle")["usage"]["memory"]) > 0


def test_the_daemonset_publishes_and_measures_through_mounts_that_it_cannot_write(empty):
    wait(empty.published, ["4/2/2", "4/4/4"])
    expected = empty.topology(empty.node)["zones"]
    empty.stop_agent()
    empty.delete(empty.topology(empty.node))
    (daemon_set,) = load("deploy/daemonset.yaml")
    if empty.cgroup_version == 1:
        daemon_set = render(*sets(r"host.cgroupV1Controllers={cpu\,cpuacct,cpuset,memory,hugetlb}"))["DaemonSet", "nodeledger"]
    empty.create(daemon_set)
    try:
        address, pid = empty.agent_pod()
        assert empty.topology(empty.node)["zones"] == expected
        assert empty.writable_host_mounts(pid) == []
        wait(lambda: any(name.startswith("pod_used_memory_bytes") for name in empty.metrics(address)))
    finally:
        empty.delete(daemon_set)
        empty.clear()
        empty.start_agent()
