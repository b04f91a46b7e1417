"""The agent and DRA, on a real API server and with the rights that we ship."""

import json

import pytest
import yaml

from harness import GI, binary, eventually, throughout
from harness.api import OWN, path_of
from harness.dra import BUS, GPU, allocated, by_zone, claiming, device, device_class, figures, request, resource_slice, template
from harness.host import write
from harness.node import ALLOCATABLE, READY
from harness.objects import container

pytestmark = pytest.mark.threads


@pytest.fixture
def node(node):
    for zone in (0, 1):
        write(node.root / f"sys/bus/pci/devices/0000:0{zone}:00.0/numa_node", zone)
    node.gpus = resource_slice(node.name, GPU, [device(f"gpu-{zone}", None, {BUS: f"0000:0{zone}:00.0"}) for zone in (0, 1)])
    return node


def published(api, node):
    return [figures({GPU: each}, GPU) for each in api.get(f"{OWN}/nodestates/{node.name}")["spec"].get("dra", {"drivers": []})["drivers"]]


def start_split_pod(api, node, space):
    source = allocated("gpu", node.name, (GPU, "gpu-1"), namespace=space)
    api.patch(path_of(api.create(source)) + "/status", {"status": source["status"]})
    running = api.start_pod(claiming("split", source, main=container(cpu="2", memory="1Gi"), namespace=space), node.name)
    return node.admit(running, main={"cpus": [2, 3], "memory": [("memory", GI, [0])]})


def test_devices_reach_the_state_the_metrics_and_the_commands(api, live_node, space, start, tmp_path):
    api.patch(f"/api/v1/nodes/{live_node.name}/status", {"status": READY | {"allocatable": ALLOCATABLE}})
    api.ensure(device_class(GPU))
    agent = start(*live_node.flags, "--kubeconfig", api.agent_kubeconfig, "--no-bpf")
    eventually(lambda: published(api, live_node), [])
    live_node.register_driver()
    api.create(live_node.gpus)
    eventually(lambda: published(api, live_node), ["1/1/1", "1/1/1"])
    running = start_split_pod(api, live_node, space)
    eventually(lambda: published(api, live_node), ["1/1/1", "1/1/0"])
    eventually(lambda: "cpu=2-3" in api.get(f"{OWN}/nodestates/{live_node.name}")["spec"]["pods"][f"{space}/split"])
    metrics = agent.metrics()
    assert metrics[f'zone_dra_available{{zone="1",driver="{GPU}",unit="devices"}}'] == 0 and metrics['pods_by_alignment{alignment="split"}'] == 1

    operator = ["--kubeconfig", api.add_operator(), "--node", live_node.name]
    assert binary.run("capture", tmp_path / "cluster", *operator).stderr == ""
    source = template("one", request("gpu", GPU), namespace=space)
    for where in (operator, ["--from", tmp_path / "cluster"]):
        explained = binary.run("explain", f"{space}/split", *where).stdout
        assert all(phrase in explained for phrase in ("It is split", "CPU 2-3 in zone 0", f"1 of {GPU} in zone 1", "Cure: "))
        assert "split-pod" in binary.run("findings", *where).stdout
        assert by_zone(json.loads(binary.run("zones", "-ojson", *where).stdout)["nodes"][0], GPU) == ["1/1/1", "1/1/0", None]
        new = yaml.safe_dump_all([claiming("new", source, main=container(cpu="2", memory="1Gi"), namespace=space, tolerations=[{"operator": "Exists"}]), source])
        (verdict,) = json.loads(binary.run("fit", "-f-", "-ojson", *where, input=new).stdout)["verdicts"]
        assert (verdict["verdict"], verdict["replicas"], verdict["bestAlignment"]) == ("fits", 1, "split")
    assert by_zone(binary.dump(*live_node.flags, "--kubeconfig", api.agent_kubeconfig), GPU) == ["1/1/1", "1/1/0", None]

    api.delete(running)
    eventually(lambda: published(api, live_node), ["1/1/1", "1/1/1"])


def test_a_claim_that_cannot_be_fetched_makes_available_unknown_and_delays_no_topology(api, live_node, space, start, proxy):
    api.create(live_node.gpus)
    proxy.intercept = lambda method, path: (503, "busy") if "/resourceclaims/" in path else None
    agent = start(*live_node.flags, "--kubeconfig", proxy.kubeconfig, "--no-bpf")
    start_split_pod(api, live_node, space)
    eventually(lambda: api.topology(live_node.name)["zones"][0]["resources"][0]["available"], "1")
    eventually(lambda: agent.metrics()['source_up{source="dra"}'], 0)
    assert [name for name in agent.metrics() if name.startswith("zone_dra_available")] == []
    proxy.intercept = lambda method, path: None
    eventually(lambda: published(api, live_node), ["1/1/1", "1/1/0"], 60)


@pytest.mark.parametrize("is_served", [True, False])
def test_a_node_without_a_driver_asks_once_and_holds_no_watch(api, live_node, start, proxy, is_served):
    asked = []
    proxy.intercept = lambda method, path: asked.append(path) or (None if is_served else (404, "no")) if "resource.k8s.io" in path else None
    start(*live_node.flags, "--kubeconfig", proxy.kubeconfig, "--no-bpf")
    eventually(lambda: published(api, live_node), [])
    throughout(lambda: len(asked), 2 if is_served else 1, 6)
    if is_served:
        live_node.register_driver()
        api.create(live_node.gpus)
        eventually(lambda: published(api, live_node), ["1/1/1", "1/1/1"])
