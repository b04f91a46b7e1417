"""Corners of the real kubelet, each from an empty node."""

import json

from harness import throughout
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
