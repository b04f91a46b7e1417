"""A real kubelet, the real scheduler and a small DRA driver, with the chart."""

import shutil

import pytest

from harness import TOP, attributes
from harness.api import path_of
from harness.dra import BUS, GPU, claim, claiming, device, device_class, request, resource_slice
from harness.helm import CHART, sets
from harness.lab import SHARE, steady_codes, wait
from harness.objects import container

CLAIM = claim("gpu", request("gpu", GPU))


@pytest.fixture(scope="module")
def driver(lab):
    """Its device is a PCI device of the guest. Only sysfs says that it is in zone 1."""
    lab.uninstall()
    lab.helm("install", "nodeledger", CHART, "--create-namespace", "--wait", *sets("aggregator.enabled=false"))
    for file in ("tests/lab/dra_driver.py", "tests/harness/protobuf.py"):
        shutil.copy(TOP / file, SHARE)
    lab.ssh(f"echo 1 >/sys/bus/pci/devices/0000:00:01.3/numa_node && systemd-run -q --collect --unit dra python3 -B /share/dra_driver.py {GPU} {lab.node} gpu-0")
    objects = [device_class(GPU), resource_slice(lab.node, GPU, [device("gpu-0", None, {BUS: "0000:00:01.3"})]), CLAIM]
    wait(lambda: lab.ssh("ls /var/lib/kubelet/plugins_registry"))
    lab.ensure(*objects)
    yield lab
    lab.drop_release()
    lab.clear()
    lab.patch(path_of(CLAIM), {"metadata": {"finalizers": None}})
    for item in objects:
        lab.delete(item)
    lab.ssh("systemctl stop dra; rm -f /var/lib/kubelet/plugins_registry/*")
    lab.uninstall()
    lab.install()


def test_explain_calls_a_pod_split_whose_device_is_in_the_other_zone(driver):
    wait(lambda: driver.state()["dra"]["drivers"], [{"driver": GPU, "zone": 1, "capacity": "1", "allocatable": "1", "available": "1"}])
    driver.launch(claiming("split", CLAIM, main=container(cpu="2", memory="64Mi")))
    assert driver.ssh("cat /run/prepared") == "gpu-0"
    wait(lambda: (driver.state()["dra"]["drivers"][0]["available"], steady_codes(driver.state()["findings"])), ("0", ["split-pod"]))
    explained = driver.follow("kubectl nodeledger explain split", driver.add_operator())
    print(explained)
    assert all(phrase in explained for phrase in ("It is split", "CPU 2-3 in zone 0", f"1 of {GPU} in zone 1", "matchAttribute"))
    wait(lambda: attributes(driver.topology(driver.node))["topology.node.k8s.io/numaplacement-metadata"], "npv0v001::ve=leb89::cc=1::nn=2::bn=0")
