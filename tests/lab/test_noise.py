"""Noise and really free memory on a real kernel, with the package and with the chart."""

import json
import os
import re
import time

import pytest

from harness import MI, eventually
from harness.helm import CHART
from harness.lab import wait
from harness.manual import commands
from harness.objects import container, pod

LOOP = "while :; do :; done"
QUIET_SECONDS = int(os.environ.get("QUIET_SECONDS", "600"))


@pytest.fixture(scope="module", params=["package", "chart"])
def scrape(request, lab):
    """Installs the agent in that way, and gives its metrics."""
    if request.param == "package":
        yield lab.metrics
        return
    lab.uninstall()
    lab.helm("install", "nodeledger", CHART, "--create-namespace", "--wait")
    address, _ = lab.agent_pod()
    yield lambda: lab.metrics(address)
    lab.drop_release()
    lab.clear()
    lab.uninstall()
    lab.install()


@pytest.fixture(scope="module")
def cpu(lab, scrape):
    """The CPU of a busy pinned pod."""
    pinned = pod("pinned", container(cpu="1", memory="64Mi") | {"command": ["sh", "-c", LOOP]})
    lab.launch(pinned)
    yield wait(lambda: re.search(r"cpu=(\d+)", lab.state()["pods"]["default/pinned"]))[1]
    lab.delete(pinned)
    wait(lambda: "default/pinned" not in lab.state()["pods"])


@pytest.fixture
def service(lab):
    """Runs a command on the host, as a unit."""
    # By the usual weights, a service gets only a quarter of a CPU that a pod wants too.
    lab.ssh("systemctl set-property --runtime system.slice CPUWeight=10000")
    yield lambda command, *properties: lab.ssh(f"systemd-run -q --collect --unit noise {' '.join('-p ' + each for each in properties)} sh -c '{command}'")
    lab.ssh("systemctl stop noise; systemctl set-property --runtime system.slice CPUWeight=100", check=False)


def message(lab, code):
    return next((each["message"] for each in lab.state().get("findings", []) if each["code"] == code), "")


def trace(lab, scrape):
    """With the chart, it follows the manual."""
    if scrape == lab.metrics:
        return lab.ssh("nodeledger trace default/pinned --for 5s")
    (command,) = commands("noise.md", "On a node that has only the chart")
    # The lab's API server cannot attach to a pod, so the output comes from the pod's log.
    lab.follow(command.replace("NODE", lab.node).replace("NAMESPACE/POD", "default/pinned").replace(" -it ", " ").replace(" delete ", " get "))
    log = lambda: lab.ssh("cut -d' ' -f4- /var/log/pods/nodeledger_node-debugger-*/*/*.log", check=False)
    wait(lambda: "waits for a CPU" in log() or "nodeledger: " in log())
    return log()


def test_a_busy_pod_that_is_left_alone_has_no_foreign_work(lab, scrape, cpu):
    wait(lambda: f'exclusive_cpu_foreign_ratio{{cpu="{cpu}"}}' in scrape())
    seen = []
    for _ in range(QUIET_SECONDS // 10):
        time.sleep(10)
        metrics = scrape()
        seen.append(metrics[f'exclusive_cpu_foreign_ratio{{cpu="{cpu}"}}'])
        assert not any('code="foreign-work"' in name for name in metrics)
    print("foreign: median", sorted(seen)[len(seen) // 2], "most", max(seen))


def test_a_host_loop_is_measured_found_traced_and_gone(lab, scrape, cpu, service):
    service(LOOP, f"CPUAffinity={cpu}", "CPUQuota=40%")
    began = time.monotonic()
    found = eventually(lambda: message(lab, "foreign-work"), seconds=60)
    print(found, "after", time.monotonic() - began)
    assert "/system.slice/noise.service" in found and "CPUAffinity=0-1" in found
    readings = [time.sleep(10) or scrape()[f'exclusive_cpu_foreign_ratio{{cpu="{cpu}"}}'] for _ in range(3)]
    print(readings)
    assert readings == pytest.approx([0.4] * 3, abs=0.05)
    assert scrape()[f'exclusive_cpu_run_queue_wait_ratio{{cpu="{cpu}"}}'] > 0.3
    uid = lab.get("/api/v1/namespaces/default/pods/pinned")["metadata"]["uid"]
    assert [each["reason"] for each in lab.get(f"/api/v1/namespaces/default/events?fieldSelector=involvedObject.uid={uid}")["items"]].count("NoisyCPUs") == 1

    traced = trace(lab, scrape)
    print(traced)
    assert float(re.search(r"([\d.]+)% .* sh +/system.slice/noise.service", traced)[1]) == pytest.approx(40, abs=5)
    assert re.search(r"sh +this pod", traced) and "#" in traced
    lab.ssh("systemctl stop noise")
    eventually(lambda: message(lab, "foreign-work"), "", 60)


def test_a_disks_interrupt_is_named_and_the_cure_works(lab, scrape, cpu, service):
    irq = lab.ssh("awk -F: '/ata_piix/ {print $1; exit}' /proc/interrupts").strip()
    lab.ssh(f"echo {cpu} >/proc/irq/{irq}/smp_affinity_list")
    service("while :; do dd if=/dev/sda of=/dev/null bs=4k iflag=direct status=none; done", "CPUAffinity=0")
    found = wait(lambda: message(lab, "device-interrupts"))
    print(found)
    assert f"IRQ {irq} (ata_piix)" in found
    assert scrape()[f'exclusive_cpu_interrupts_hertz{{cpu="{cpu}",irq="{irq}",name="ata_piix"}}'] > 100
    lab.ssh(found.split("Move it with: ")[1])
    wait(lambda: message(lab, "device-interrupts"), "")


def test_a_burstable_pod_that_takes_huge_pages_is_named(lab, scrape, tmp_path):
    free = lambda: sum(value for name, value in scrape().items() if name.startswith("zone_really_free_bytes") and "hugepages-2Mi" in name)
    available = lab.published("hugepages-2Mi")
    wait(free, 128 * MI)
    # It takes them on CPU 0, so in the zone that the kubelet gives to the next pod.
    greedy = pod("greedy", container(memory="64Mi", **{"hugepages-2Mi": "48Mi"}) | {"volumeMounts": [{"name": "huge", "mountPath": "/huge"}], "command": [
        "sh", "-c", "busybox taskset 1 busybox fallocate -l 50331648 /huge/taken && sleep 365d"]}, volumes=[{"name": "huge", "emptyDir": {"medium": "HugePages"}}])
    lab.launch(greedy)
    try:
        wait(free, 80 * MI)
        assert "Pod/default/greedy has" in wait(lambda: message(lab, "hugepages-overpromised"))
        assert lab.published("hugepages-2Mi") == available
        (tmp_path / "pod.json").write_text(json.dumps(pod("new", container(cpu="1", memory="64Mi", **{"hugepages-2Mi": "32Mi"}))))
        assert "would be admitted, but may fail" in lab.follow("kubectl nodeledger fit -f pod.json", lab.add_operator(), tmp_path)
    finally:
        lab.delete(greedy)
    wait(lambda: message(lab, "hugepages-overpromised"), "")


def test_really_free_memory_sums_to_memavailable(lab, scrape):
    granted = 64 * MI * ("default/pinned" in lab.state()["pods"])
    free = sum(value for name, value in scrape().items() if name.startswith("zone_really_free_bytes") and '"memory"' in name)
    available = int(lab.ssh("awk '/MemAvailable/ {print $2}' /proc/meminfo")) * 1024
    print(free, granted, available)
    assert free + granted == pytest.approx(available, rel=0.03)
