"""Corners of the real kubelet, each from an empty node."""

import json

import pytest

from harness import attributes, codes, throughout
from harness.api import load, path_of
from harness.lab import wait
from harness.objects import container, pod

EMPTY = ["4/2/2", "4/4/4"]


def test_a_finished_init_container_keeps_its_cpus_and_the_kubelet_agrees(empty):
    warm_up, three = load("tests/lab/scenarios/init-holds-cpus.yaml")
    empty.launch(warm_up)
    wait(empty.published, ["4/2/2", "4/4/1"])
    empty.create(three)
    wait(lambda: empty.get(path_of(three))["status"]["reason"], "TopologyAffinityError")
    wait(empty.published, ["4/2/2", "4/4/1"])


def test_an_admission_shows_its_cpus_and_its_memory_in_the_same_write(empty):
    def writes():
        log = empty.ssh("journalctl -o cat _SYSTEMD_INVOCATION_ID=$(systemctl show -P InvocationID nodeledger)")
        return [line for line in log.splitlines() if "updated the NodeResourceTopology" in line and " available " in line]

    empty.start_agent("--interval=0s")
    # The checkpoints still list the last test's pod. A new agent has not seen it end, so it holds it for up to 10 s.
    wait(lambda: all(zone.split("/")[1] == zone.split("/")[2] for zone in empty.published() + empty.published("memory")))
    throughout(empty.published, EMPTY, 2)
    before = len(writes())
    for number in range(3):
        empty.launch(pod(f"pinned-{number}", container(cpu="1", memory="256Mi")))
    admissions = writes()[before:]
    assert ["cpu available" in line and "memory available" in line for line in admissions] == [True] * 3, admissions
    empty.start_agent()


def test_a_pod_that_succeeds_frees_everything_without_another_admission(empty):
    wait(empty.published, EMPTY)
    memory = empty.published("memory")
    job = pod("job", container(cpu="3", memory="1Gi") | {"command": ["sleep", "15"]}, restartPolicy="Never")
    empty.launch(job)
    wait(empty.published, ["4/2/2", "4/4/1"])
    wait(lambda: empty.get(path_of(job))["status"]["phase"], "Succeeded")
    wait(lambda: (empty.published(), empty.published("memory")), (EMPTY, memory))


def test_a_static_pod_holds_its_cpus_while_its_mirror_is_deleted(empty):
    static = pod("static", container(cpu="3", memory="64Mi"))
    empty.ssh("mkdir -p /etc/kubernetes/manifests && cat >/etc/kubernetes/manifests/static.json", input=json.dumps(static))
    try:
        wait(lambda: empty.get(path_of(static) + "-node-1")["status"]["phase"], "Running")
        wait(empty.published, ["4/2/2", "4/4/1"])
        empty.must("DELETE", path_of(static) + "-node-1?gracePeriodSeconds=0")
        throughout(empty.published, ["4/2/2", "4/4/1"], 20)
    finally:
        empty.ssh("rm /etc/kubernetes/manifests/static.json")
    wait(empty.published, EMPTY)


def test_a_late_device_plugin_is_counted_by_zone(empty):
    empty.start_device_plugin()
    wait(lambda: empty.published("example.com/nic"), ["1/1/1", "2/2/2"])
    empty.launch(pod("nics", container(**{"example.com/nic": "2"})))
    wait(lambda: empty.published("example.com/nic"), ["1/1/1", "2/2/0"])
    empty.clear()
    wait(lambda: empty.published("example.com/nic"), ["1/1/1", "2/2/2"])


def test_a_device_plugin_that_dies_is_noticed_without_the_timer(empty):
    empty.start_device_plugin()
    empty.start_agent("--interval=0s")
    wait(lambda: empty.published("example.com/nic"), ["1/1/1", "2/2/2"])
    empty.ssh("systemctl kill -s KILL nic")
    wait(lambda: empty.published("example.com/nic"), [None, None])
    empty.start_agent()


@pytest.mark.parametrize(
    "file, value, resource, capacity",
    [("cpu/cpu7/online", 0, "cpu", "3"), ("node/node1/hugepages/hugepages-2048kB/nr_hugepages", 10, "hugepages-2Mi", "20Mi")],
)
def test_changed_hardware_is_seen_without_the_timer(empty, file, value, resource, capacity):
    empty.start_agent("--interval=0s")
    path, before = f"/sys/devices/system/{file}", empty.published(resource)
    usual = empty.ssh(f"cat {path} && echo {value} >{path}").strip()
    try:
        wait(lambda: empty.published(resource)[1].split("/")[0], capacity)
    finally:
        empty.ssh(f"echo {usual} >{path}")
    wait(lambda: empty.published(resource), before)
    empty.start_agent()


def test_a_file_that_was_edited_after_the_kubelet_started_is_not_believed(lab):
    file = "/var/lib/kubelet/config.yaml"
    wait(lambda: lab.ssh("find /var/lib/kubelet/pod-resources/kubelet.sock -cmin +1.1"))
    lab.ssh(f"cp -p {file} /root/ && sed -i s/single-numa-node/none/ {file}")
    try:
        dump = lab.dump()
        assert "kubelet-config-unknown" in codes(dump) and "topologyManagerPolicy" not in attributes(dump["nodeResourceTopology"])
    finally:
        lab.ssh(f"cp -p /root/config.yaml {file}")
