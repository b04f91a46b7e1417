import shutil
import socket
import subprocess

import pytest

from harness import MI, eventually
from harness.host import write
from harness.objects import container, pod


def test_every_family_is_clean_under_promtool(recording, start):
    agent = start(*recording, "--usage-interval=100ms")
    eventually(lambda: any(name.startswith("pod_used_cpu_cores") for name in agent.metrics()))
    result = subprocess.run(["promtool", "check", "metrics"], input=agent.get("/metrics")[1], text=True, capture_output=True)
    assert (result.returncode, result.stderr) == (0, "")
    metrics = agent.metrics()
    assert metrics['zone_available_cores{zone="1",resource="cpu"}'] == 2
    assert metrics['zone_shared_pool_requested_cores{zone="0"}'] == 0.975
    assert metrics['source_up{source="podresources"}'] == 1


def test_a_pods_series_show_its_use_and_go_when_it_does(api, live_node, start, burner):
    running = live_node.admit(api.start_pod(pod("busy", container(cpu="1")), live_node.name))
    cgroup = live_node.add_cgroup(running, memory=5 * MI)
    burner.demands[cgroup] = 0.5
    agent = start(*live_node.flags, "--kubeconfig", api.agent_kubeconfig, "--usage-interval=1s")
    labels = f'{{namespace="default",pod="busy",uid="{running["metadata"]["uid"]}"}}'
    eventually(lambda: agent.metrics()["pod_used_cpu_cores" + labels], pytest.approx(0.5, rel=0.1))
    assert agent.metrics()["pod_used_memory_bytes" + labels] == 5 * MI
    eventually(lambda: agent.metrics()["topology_last_write_timestamp_seconds"] > 0)

    burner.stop()
    shutil.rmtree(cgroup)
    live_node.end(running)
    api.delete(running)
    eventually(lambda: "busy" not in agent.get("/metrics")[1])


def test_a_change_in_a_cgroup_at_rest_shows_all_the_same(node, start):
    cgroup = node.add_cgroup(node.admit(pod("idle", container(cpu="1"))), memory=5 * MI)
    agent = start(*node.one_shot_flags(), "--usage-interval=100ms", "--interval=1h")
    memory = lambda: [value for name, value in agent.metrics().items() if name.startswith("pod_used_memory_bytes")]
    eventually(memory, [5 * MI])
    write(cgroup / "memory.stat", f"inactive_file {2 * MI}\n")
    eventually(memory, [3 * MI])


def test_pod_series_can_be_switched_off(recording, start):
    agent = start(*recording, "--no-pod-metrics")
    eventually(agent.is_ready)
    assert not [name for name in agent.metrics() if "pod=" in name]


def test_containers_series_can_be_switched_off_alone(recording, start):
    agents = [start(*recording, "--usage-interval=100ms", *flags) for flags in ([], ["--no-container-metrics"])]
    for agent in agents:
        eventually(lambda: any(name.startswith("pod_used_cpu") for name in agent.metrics()))
    assert [any("container=" in name for name in agent.metrics()) for agent in agents] == [True, False]


@pytest.mark.parametrize("phase", ["Succeeded", "Failed"])
def test_a_finished_pod_has_no_series(node, start, phase):
    node.admit(pod("running", container(cpu="1")))
    node.add_cgroup(node.admit(pod("finished", container(cpu="1")), phase=phase))
    agent = start(*node.one_shot_flags())
    eventually(lambda: 'pod="running"' in agent.get("/metrics")[1])
    assert 'pod="finished"' not in agent.get("/metrics")[1]


def test_a_source_that_is_switched_off_is_not_down(node, start):
    agent = start(*node.one_shot_flags(), "--no-checkpoints")
    eventually(agent.is_ready)
    assert agent.metrics()['source_up{source="podresources"}'] == 1
    assert not [name for name in agent.metrics() if "Checkpoint" in name]


def test_a_pods_name_cannot_forge_a_series(node, start):
    node.admit(pod('a"} 1\nforged{x="', container(cpu="1")))
    agent = start(*node.one_shot_flags())
    eventually(agent.is_ready)
    assert any("forged" in name for name in agent.metrics())
    assert not any(name.startswith("forged") for name in agent.metrics())


def test_a_client_that_never_finishes_delays_no_other(recording, start):
    agent = start(*recording)
    eventually(agent.is_ready)
    with socket.create_connection(("127.0.0.1", int(agent.log.split("127.0.0.1:")[1].split()[0]))) as stalled:
        stalled.send(b"GET /metr")
        assert agent.get("/healthz") == (200, "ok\n")
    assert agent.get("/other")[0] == 404
