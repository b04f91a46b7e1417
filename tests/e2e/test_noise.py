"""Noise on exclusive CPUs, and really free memory. The lab tests both on a real kernel, with `trace`."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from harness import GI, MI, amount, binary, codes, eventually, named, throughout
from harness.api import OWN
from harness.host import RUNNING, write, write_meminfo
from harness.node import ALLOCATABLE, READY
from harness.objects import container, pod


def noise(dump):
    (pinned,) = named(dump["pods"], "pinned")["noise"]
    return pinned


def test_a_dump_has_the_figures_and_a_capture_keeps_them(disturbed, tmp_path):
    assert binary.run("capture", tmp_path / "node", *disturbed.one_shot_flags(), "--sample=5s").returncode == 0
    dump = binary.dump("--from", tmp_path / "node")
    pinned = noise(dump)
    (cpu,) = pinned["perCpu"]
    assert (pinned["foreign"], cpu["foreign"], cpu["runQueueWait"]) == pytest.approx((0.4, 0.4, 0.09), rel=0.3)
    assert cpu["interrupts"] == [{"irq": "36", "name": "nvme0q3", "perSecond": pytest.approx(800, rel=0.3)}]
    assert [each["name"] for each in pinned["suspects"]] == ["/system.slice/loop.service"]
    assert (pinned["containers"], pinned["noisy"], pinned["errors"], pinned["layout"]["siblings"]) == (["main"], "4", {}, "5")
    assert {"foreign-work", "device-interrupts"} <= set(codes(dump))
    explained = binary.run("explain", "pinned", "--from", tmp_path / "node").stdout
    assert all(phrase in explained for phrase in ("OTHER TASKS", "36 (nvme0q3)", "shares a core with CPU 5", "CPUAffinity=0", "Cure: "))
    assert re.search(r"\[\*\.\].*\* +4 +default/pinned, noisy", binary.run("zones", "--from", tmp_path / "node").stdout, re.S)


def test_a_counter_that_is_masked_or_absent_makes_only_its_own_figure_unknown(disturbed, tmp_path):
    (tmp_path / "proc").mkdir()
    (tmp_path / "proc/stat").symlink_to(disturbed.root / "proc/stat")
    dump = disturbed.dump("--sample=2s", "--procfs", tmp_path / "proc", "--interrupts-file=/dev/null")
    pinned = noise(dump)
    assert pinned["foreign"] > 0 and (pinned["perCpu"][0]["interrupts"], pinned["perCpu"][0]["runQueueWait"]) == (None, None)
    assert "masks it" in pinned["errors"].pop("interrupts") and "schedstat: No such file" in pinned["errors"].pop("runQueueWait")
    assert pinned["errors"] == {}
    resources = dump["zones"][0]["resources"]
    assert (resources["memory"]["reallyFree"], resources["hugepages-2Mi"]["reallyFree"]) == (None, "64Mi")
    assert "zoneinfo: No such file" in resources["memory"]["reallyFreeError"]


def test_it_can_be_switched_off(disturbed):
    dump = disturbed.dump("--sample=100ms", "--no-noise")
    assert set(noise(dump)["errors"].values()) == {"--no-noise is set"} and "foreign-work" not in codes(dump)


@pytest.mark.threads
def test_the_agent_raises_a_finding_with_one_event_and_writes_only_when_it_begins_and_ends(api, space, live_node, counters, start):
    api.patch(f"/api/v1/nodes/{live_node.name}/status", {"status": READY | {"allocatable": ALLOCATABLE}})
    counters.run(live_node, api.start_pod(pod("pinned", container(cpu="1"), namespace=space), live_node.name, containerStatuses=RUNNING), 4, 0.5, main={"cpus": [4]})
    intruder = counters.run(live_node, api.start_pod(pod("secret-intruder"), live_node.name), 4, 0.4)
    counters.interrupts[40, 'x"} 1\x1b[2J'] = 4, 20
    launch = lambda: start(*live_node.flags, "--kubeconfig", api.agent_kubeconfig, "--no-bpf", "--usage-interval=3s", "--report-interval=10m")
    agent = launch()
    operator = ["--kubeconfig", api.add_operator(), "--node", live_node.name]
    state = lambda: api.get(f"{OWN}/nodestates/{live_node.name}")
    found = lambda: {each["code"] for each in state()["spec"].get("findings", [])}
    eventually(found, {"foreign-work"}, 120)

    assert "Pod/default/secret-intruder (" in binary.run("findings", *operator).stdout
    assert f"{space}/pinned, noisy" in binary.run("zones", *operator).stdout
    assert "CPU 4 is noisy" in binary.run("explain", f"{space}/pinned", *operator).stdout
    events = lambda: [each["message"] for each in api.get(f"/api/v1/namespaces/{space}/events")["items"] if each["reason"] == "NoisyCPUs"]
    (message,) = eventually(events)
    assert "CPU 4 is not quiet: other tasks run there" in message and "secret" not in message
    assert agent.metrics()['exclusive_cpu_noisy{cpu="4"}'] == 1
    eventually(lambda: agent.metrics()['exclusive_cpu_foreign_ratio{cpu="4"}'], pytest.approx(0.4, abs=0.05))
    checked = subprocess.run(["promtool", "check", "metrics"], input=agent.get("/metrics")[1], text=True, capture_output=True)
    assert (checked.returncode, checked.stderr) == (0, "") and "\x1b" not in agent.get("/metrics")[1]

    version = state()["metadata"]["resourceVersion"]
    counters.tasks[intruder] = 4, 0.25
    throughout(lambda: state()["metadata"]["resourceVersion"], version, 8)
    counters.tasks[intruder] = 4, 0
    eventually(found, set(), 120)
    assert events() == [message]


def test_a_burstable_pod_that_takes_memory_is_named_and_fit_warns(node):
    node.add_cgroup(node.admit(pod("greedy")), files={"memory.numa_stat": f"anon N0={7 * GI} N1={7 * GI}\nfile N0=0 N1=0\n"})
    node.add_cgroup(node.admit(pod("pinned"), main={"memory": [("memory", GI, [1])]}), files={"memory.numa_stat": f"anon N0=0 N1={256 * MI}\nshmem N0=0 N1={256 * MI}\n"})
    node.objects.append({"apiVersion": "v1", "kind": "Node", "metadata": {"name": node.name}, "status": {"allocatable": ALLOCATABLE}})
    for zone in (0, 1):
        write_meminfo(node.root, zone, 2 * GI)
    dump = node.dump()
    assert [[zone["resources"]["memory"][field] for field in ("available", "reallyFree")] for zone in dump["zones"]] == [["8Gi", "2Gi"], ["7Gi", "1536Mi"]]
    assert all("Pod/default/greedy has 7Gi" in each["message"] for each in dump["findings"]) and codes(dump).count("memory-overpromised") == 2
    large = json.dumps(pod("new", container(cpu="1", memory="4Gi")))
    result = binary.run("fit", "-f-", *node.one_shot_flags(), input=large)
    assert result.returncode == 0 and "it would be admitted, but may fail: it needs 4Gi of memory in zone 0, where only 2Gi is really free" in result.stdout
    assert len(json.loads(binary.run("fit", "-f-", "-ojson", *node.one_shot_flags(), input=large).stdout)["verdicts"][0]["warnings"]) == 1


def test_an_isolated_cpu_in_the_shared_pool_is_a_finding(node):
    write(node.root / "sys/devices/system/cpu/isolated", "4-7\n")
    node.admit(pod("pinned", container(cpu="3")), main={"cpus": [4, 5, 6]})
    dump = node.dump()
    assert [zone["isolatedCpus"] for zone in dump["zones"]] == ["", "4-7"] and noise(dump)["layout"]["isolated"] == "4-6"
    assert [each["message"].split(",")[0] for each in dump["findings"] if each["code"] == "isolated-cpus-shared"] == ["the kernel isolates CPU 7"]


def test_on_this_host_the_zones_sum_to_memavailable():
    def ratio():
        zones = binary.dump()["zones"]
        available = int(re.search(r"MemAvailable: +(\d+)", Path("/proc/meminfo").read_text())[1]) * 1024
        return float(sum(amount(zone["resources"]["memory"]["reallyFree"]) for zone in zones)) / available

    eventually(ratio, pytest.approx(1, rel=0.03))


@pytest.mark.parametrize("arguments, cause", [
    (["missing"], "Pod/default/missing is not on this node"),
    (["shared"], "has no exclusive CPUs"),
    (["pinned"], "cgroup v2, which is not mounted"),
    (["pinned", "--for=2h"], "--for must be from 10ms to 1h"),
    (["pinned", "--for=ten"], "not a duration"),
])
def test_a_trace_that_cannot_run_says_why(node, arguments, cause):
    node.admit(pod("shared"))
    node.admit(pod("pinned", container(cpu="1")), main={"cpus": [4]})
    result = binary.run("trace", *arguments, *node.one_shot_flags())
    assert result.returncode == 2 and cause in result.stderr


def test_a_trace_needs_the_live_node(api):
    assert "must run on the pod's node" in binary.run("trace", "a/b", "--kubeconfig", api.kubeconfig).stderr
    assert "cannot run with --from" in binary.run("trace", "a/b", "--from", "examples/two-zones.tar.gz").stderr
