"""Hardware: snapshots of real machines, and made-up ones with one oddity each."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import amount, binary, codes, expand, triples
from harness.host import cpu_mask, write

# Other projects' files, which are not ours to ship.
MACHINES = Path(os.environ.get("NODELEDGER_MACHINES", os.devnull))
NAMES = sorted(path.name.removesuffix(".tar.bz2") for path in MACHINES.glob("*.tar.bz2"))
UNDECIDED = {"offline-cpu0-node0", "8em64t-2s2ca2c-buggynuma"}
needs_machines = pytest.mark.skipif(not NAMES, reason="NODELEDGER_MACHINES names no folder of machine snapshots")


def dump_of(name, folder):
    subprocess.run(["tar", "xjf", MACHINES / f"{name}.tar.bz2", "--strip-components=1", "-C", folder], check=True)
    return binary.dump("--root", folder)


@needs_machines
@pytest.mark.parametrize("name", [name for name in NAMES if name not in UNDECIDED] or ["none"])
def test_a_machine_gives_the_kernels_view(name, tmp_path):
    expected = json.loads((MACHINES / f"{name}.expected.json").read_text())["zones"]
    zones = dump_of(name, tmp_path)["zones"]
    assert [zone["id"] for zone in zones] == [node["id"] for node in expected]
    for zone, node in zip(zones, expected):
        capacity = {resource: amount(figures["capacity"]) for resource, figures in zone["resources"].items()}
        assert expand(zone["cpus"]) == node["cpus"]
        assert zone["distances"] == node["distances"]
        assert (capacity.pop("cpu"), capacity.pop("memory")) == (len(node["cpus"]), node["memoryBytes"])
        sizes = {amount(resource.removeprefix("hugepages-")): total for resource, total in capacity.items()}
        assert {str(size / 1024): total / size for size, total in sizes.items()} == node["hugepages"]


@needs_machines
def test_online_cpus_outside_every_zone_are_a_finding(tmp_path):
    dump = dump_of("offline-cpu0-node0", tmp_path)
    assert [(zone["id"], zone["distances"], len(expand(zone["cpus"]))) for zone in dump["zones"]] == [(1, {"1": 10}, 8)]
    assert codes(dump) == ["cpus-without-zone"]


@needs_machines
def test_zones_that_each_list_every_cpu_count_none_twice(tmp_path):
    dump = dump_of("8em64t-2s2ca2c-buggynuma", tmp_path)
    assert [zone["cpus"] for zone in dump["zones"]] == [""] * 7 + ["0-7"]
    assert codes(dump) == []


def test_emulated_zones_are_no_fault_and_share_out_the_memory(new_node):
    node = new_node(zones={0: range(4), 1: range(4), 2: range(4, 8), 3: range(4, 8)})
    node.online, node.allocatable = range(8), {"cpus": [], "memory": [], "devices": []}
    node.checkpoint()
    node.configure()
    dump = node.dump()
    assert ([zone["cpus"] for zone in dump["zones"]], codes(dump)) == (["", "0-3", "", "4-7"], [])
    assert triples(dump["nodeResourceTopology"], "memory") == ["10Gi/10Gi/10Gi"] * 4


def test_zones_that_share_a_part_of_their_cpus_are_a_fault(new_node):
    dump = new_node(zones={0: range(6), 1: range(4, 8)}).dump()
    assert codes(dump) == ["contradictory-topology"] and dump["nodeResourceTopology"] is None


def test_gaps_in_zone_ids_are_filled_for_the_scheduler(new_node):
    dump = new_node(zones={0: range(4), 8: range(4, 8)}).dump()
    zones = dump["nodeResourceTopology"]["zones"]
    assert [zone["id"] for zone in dump["zones"]] == [0, 8]
    assert [zone["name"] for zone in zones] == [f"node-{id}" for id in range(9)]
    assert triples(dump["nodeResourceTopology"]) == ["4/3/3", *[None] * 7, "4/4/4"]
    assert zones[8]["costs"] == [{"name": "node-0", "value": 21}, {"name": "node-8", "value": 10}]


def test_zones_are_in_numeric_order(new_node):
    zones = new_node(zones={id: range(2 * id, 2 * id + 2) for id in range(11)}).topology()["zones"]
    assert [zone["name"] for zone in zones] == [f"node-{id}" for id in range(11)]


def test_zone_64_is_never_published(new_node):
    dump = new_node(zones={0: range(4), 64: range(4, 8)}).dump()
    assert "node-64" not in json.dumps(dump["nodeResourceTopology"])
    assert codes(dump) == ["zone-not-published"]


def test_a_zone_without_a_hugepages_folder_keeps_the_rest(node):
    shutil.rmtree(node.root / "sys/devices/system/node/node1/hugepages")
    assert triples(node.topology()) == ["4/3/3", "4/4/4"]
    assert triples(node.topology(), "hugepages-2Mi") == ["64Mi/0/0", None]


def test_any_huge_page_size_is_counted(node):
    write(node.root / "sys/devices/system/node/node0/hugepages/hugepages-32768kB/nr_hugepages", "2\n")
    node.allocatable["memory"].append(("hugepages-32Mi", 2**26, [0]))
    assert triples(node.topology(), "hugepages-32Mi") == ["64Mi/64Mi/64Mi", None]


def test_possible_zones_are_not_taken_for_present_ones(new_node):
    node = new_node(zones={0: range(4)})
    write(node.root / "sys/devices/system/node/possible", "0-1\n")
    assert triples(node.topology()) == ["4/3/3"]


def test_an_offline_cpu_is_not_counted_even_if_the_kubelet_offers_it(node):
    write(node.root / "sys/devices/system/cpu/online", "0-6\n")
    shutil.rmtree(node.root / "sys/devices/system/cpu/cpu7/topology")
    dump = node.dump()
    assert triples(dump["nodeResourceTopology"]) == ["4/3/3", "3/3/3"]
    assert codes(dump) == ["stale-allocatable"]


def test_a_zone_without_cpus_is_no_fault(new_node):
    dump = new_node(zones={0: range(4), 1: []}).dump()
    assert [zone["cpus"] for zone in dump["zones"]] == ["0-3", ""]
    assert codes(dump) == []


def test_one_zone_can_span_sockets(new_node):
    node = new_node(zones={0: range(4)})
    for cpu in range(4):
        topology = node.root / f"sys/devices/system/cpu/cpu{cpu}/topology"
        write(topology / "physical_package_id", cpu // 2)
        write(topology / "package_cpus", cpu_mask([cpu & 2, cpu & 2 | 1]))
        write(topology / "core_id", 0)
    assert triples(node.topology()) == ["4/3/3"]
