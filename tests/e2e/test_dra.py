"""DRA devices on made-up nodes, from files: their zones, their figures, each pod's alignment, `fit` and quotas."""

import copy
import json

import pytest
import yaml

from harness import GI, binary, codes, named
from harness.dra import BUS, GPU, NIC, NUMA, ROOT, V1, allocated, by_zone, claim, claiming, device, device_class, partition, request, resource_slice, shareable, template
from harness.host import write
from harness.node import ALLOCATABLE
from harness.objects import container, manifest, pod, resource_quota, tenant

CPU = "dra.cpu"
ROOTS = ["pci0000:10", "pci0000:20", "pci0000:90", "pci0000:a0"]
GPUS_KEY = f"{GPU}.deviceclass.resource.k8s.io/devices"
ONE_GPU = template("one", request("gpu", GPU))


def pinned(cpus="2"):
    return container(cpu=cpus, memory="1Gi")


def holding(cpus, zone):
    return {"cpus": cpus, "memory": [("memory", GI, [zone])]}


def share(capacity, amount):
    return {"shareID": "00000000-0000-4000-8000-000000000001", "consumedCapacity": {capacity: str(amount)}}


def alignment(node, name="a"):
    return named(node.dump()["pods"], name)["alignment"]


def attribute(name, driver=GPU):
    return f"device.attributes['{driver}'].{name}"


def run(node, *arguments, **options):
    return binary.run(*arguments, *node.one_shot_flags(), **options)


def fit(node, *items):
    result = run(node, "fit", "-f-", "-ojson", input=yaml.safe_dump_all(items))
    (verdict,) = json.loads(result.stdout)["verdicts"]
    return verdict


def judge(node, *sources, **more):
    return fit(node, claiming("new", *sources, **more), *sources)


def says(verdict, expected, phrase):
    assert verdict["verdict"] == expected and phrase in " ".join(verdict["reasons"]), verdict


@pytest.fixture
def node(node):
    node.status = {"allocatable": dict(ALLOCATABLE), "nodeInfo": {"kubeletVersion": "v1.34.3"}}
    node.objects += [manifest("v1", "Node", node.name, status=node.status), device_class(GPU), device_class(NIC), device_class(CPU)]
    node.publish = lambda driver, *devices, **more: node.objects.append(resource_slice(node.name, driver, list(devices), **more))
    node.allocate = lambda name, *grants: node.objects.append(made := allocated(name, node.name, *grants)) or made
    return node


@pytest.fixture
def server(node):
    """Two GPUs and a NIC under each of four PCIe roots. Only the NICs name their zones."""
    node.publish(GPU, *(device(f"gpu-{i}", None, {ROOT: ROOTS[i // 2], BUS: f"0000:{i}0:00.0", "index": i}) for i in range(8)))
    node.publish(NIC, *(device(f"nic-{i}", None, {ROOT: ROOTS[i], "dra.net/numaNode": i // 2}) for i in range(4)))
    return node


@pytest.fixture
def blade(node):
    """Its GPUs have only bus ids."""
    node.publish(GPU, *(device(f"gpu-{i}", None, {BUS: f"000{i}:06:00.0"}) for i in range(4)))
    node.publish(NIC, *(device(f"nic-{i}", None, {"dra.net/numaNode": i // 2}) for i in range(4)))
    del node.objects[-1]["spec"]["pool"]["generation"]
    node.show_sysfs = lambda: [write(node.root / f"sys/bus/pci/devices/000{i}:06:00.0/numa_node", f"{i // 2}\n") for i in range(4)]
    return node


def test_a_device_is_in_the_zone_of_its_neighbours_under_one_pcie_root(server):
    dump = server.dump()
    assert by_zone(dump, GPU) == ["4/4/4", "4/4/4", None] and by_zone(dump, NIC) == ["2/2/2", "2/2/2", None]
    assert [each["zone"] for each in dump["draDevices"] if each["driver"] == GPU] == [0] * 4 + [1] * 4
    assert "example.com" not in json.dumps(dump["nodeResourceTopology"])


@pytest.mark.parametrize("held, expected", [({}, "aligned"), (holding([4, 5], 1), "aligned"), (holding([2, 3], 0), "split")])
def test_claimed_devices_are_held_and_align_the_pod_or_split_it(server, held, expected):
    server.admit(claiming("a", server.allocate("pair", (GPU, "gpu-6"), (NIC, "nic-3")), main=pinned()), main=held)
    dump = server.dump()
    assert by_zone(dump, GPU) == ["4/4/4", "4/4/3", None]
    assert (dump["pods"][0]["alignment"], "split-pod" in codes(dump)) == (expected, expected == "split")


def test_without_sysfs_a_device_is_listed_apart_and_with_it_the_split_shows(blade, tmp_path):
    blade.admit(claiming("a", blade.allocate("pair", (GPU, "gpu-0"), (NIC, "nic-2"))))
    assert (by_zone(blade.dump(), GPU), by_zone(blade.dump(), NIC), alignment(blade)) == ([None, None, "4/4/3"], ["2/2/2", "2/2/1", None], "unknown")
    assert "In an unknown zone\n  gpu.example.com (DRA)" in run(blade, "zones").stdout
    blade.show_sysfs()
    assert (by_zone(blade.dump(), GPU), alignment(blade)) == (["2/2/1", "2/2/2", None], "split")
    explained = run(blade, "explain", "a").stdout
    assert "1 of gpu.example.com in zone 0, 1 of nic.example.com in zone 1" in explained and "matchAttribute" in explained
    assert run(blade, "capture", tmp_path / "capture").returncode == 0
    replayed = binary.dump("--from", tmp_path / "capture")
    assert (by_zone(replayed, GPU), replayed["pods"][0]["alignment"]) == (["2/2/1", "2/2/2", None], "split")


@pytest.mark.parametrize(
    "attributes, zone",
    [({NUMA: [1, 0]}, 1), ({"dra.net/numaNode": -1}, None), ({NUMA: 7}, None), ({"numaNode": 1}, 1), ({NUMA: -1, "pciAddress": "0000:AB:00.0"}, 1), ({BUS: "0000:cd:00.0"}, None),
     ({BUS: "0000:cd:00.0", ROOT: "pci0000:c0"}, 1), ({ROOT: "pci0000:d0"}, None), ({BUS: "../devices/0000:ab:00.0"}, None)],
)
def test_the_first_source_that_knows_gives_the_zone(node, attributes, zone):
    in_sysfs = {"bus/pci/devices/0000:ab:00.0": 1, "bus/pci/devices/0000:cd:00.0": -1, "devices/pci0000:c0/0000:c0:01.0": 1, "devices/pci0000:d0/0000:d0:01.0": 0, "devices/pci0000:d0/0000:d0:02.0": 1}
    for folder, id in in_sysfs.items():
        write(node.root / "sys" / folder / "numa_node", f"{id}\n")
    node.publish(GPU, device("only", None, attributes))
    assert node.dump()["draDevices"][0]["zone"] == zone


def test_only_the_newest_generation_counts(node):
    node.publish(GPU, *(device(f"old-{i}", 0) for i in range(4)))
    node.publish(GPU, device("a", 0), device("b", 0), suffix="-new", generation=2)
    assert by_zone(node.dump(), GPU) == ["2/2/2", None, None]


@pytest.mark.parametrize("version, expected, verdict", [("v1.34.3", "1/1/1", "fits"), ("v1.35.0", "1/0/0", "refused")])
def test_an_incomplete_pool_gives_devices_only_before_1_35(node, version, expected, verdict):
    node.status["nodeInfo"]["kubeletVersion"] = version
    node.publish(GPU, device("a", 0), count=2)
    assert (by_zone(node.dump(), GPU)[0], codes(node.dump()), judge(node, ONE_GPU)["verdict"]) == (expected, ["dra-pool-incomplete"], verdict)


def test_a_pool_that_names_a_device_twice_gives_none_and_can_stop_the_scheduler(node):
    node.publish(GPU, device("a", 0))
    for suffix in ("-1", "-2"):
        node.publish(NIC, device("twin", 0), suffix=suffix, count=2)
    assert (by_zone(node.dump(), NIC)[0], codes(node.dump())) == ("1/0/0", ["dra-pool-invalid"])
    says(judge(node, ONE_GPU), "unknown", "is invalid")


def test_a_claim_of_two_pods_holds_once_and_admin_access_holds_nothing(node):
    node.publish(GPU, device("a", 0), device("b", 1))
    both = node.allocate("both", (GPU, "a"))
    for name, source in [("a", both), ("b", both), ("monitor", node.allocate("admin", (GPU, "b", {"adminAccess": True})))]:
        node.admit(claiming(name, source))
    dump = node.dump()
    assert (by_zone(dump, GPU), [each["alignment"] for each in dump["pods"]]) == (["1/1/0", "1/1/1", None], ["aligned", "aligned", None])


def test_shares_of_cpus_count_once_and_are_left_to_the_scheduler(node):
    node.allocatable["cpus"] = []
    node.configure()
    node.publish(CPU, *(shareable(f"numa{zone}", zone, {"dra.cpu/cpu": 64}) for zone in (0, 1)))
    node.allocate("four", (CPU, "numa0", share("dra.cpu/cpu", 4)))
    node.admit(claiming("a", node.allocate("ten", (CPU, "numa0", share("dra.cpu/cpu", 10))), main=container(cpu="11")))
    dump = node.dump()
    assert by_zone(dump, CPU) == ["64/64/50", "64/64/64", None] and dump["zones"][0]["dra"][CPU]["unit"] == "dra.cpu/cpu"
    assert [zone["sharedPool"]["requested"] for zone in dump["zones"]] == ["500m", "500m"]
    says(judge(node, claim("big", request("cpus", CPU, capacity={"requests": {"dra.cpu/cpu": "65"}}))), "unknown", 'capacity: {"requests":{"dra.cpu/cpu":"65"}}')
    says(judge(node, claim("all", request("cpus", CPU))), "unknown", "allowMultipleAllocations")
    node.allocate("rest", (CPU, "numa1", share("cpu", 64)))
    assert by_zone(node.dump(), CPU) == ["64/64/50", "64/64/0", None]


def test_a_single_cpu_is_known_by_its_id_and_leaves_the_shared_pool(node):
    node.publish(CPU, device("cpudev000", 0, {"cpuID": 1}), device("cpudev001", 0, {"cpuID": 3}))
    node.admit(claiming("a", node.allocate("one", (CPU, "cpudev001"))))
    dump = node.dump()
    assert [(each["cpu"], each["state"]) for each in dump["draDevices"]] == [(1, "free"), (3, "held")]
    assert dump["zones"][0]["sharedPool"]["cpus"] == "0-2"


@pytest.mark.parametrize("policy, asked, given, left", [({"validRange": {"min": "2Mi", "step": "2Mi"}}, "3Mi", "4Mi", "12Mi"), ({"validValues": ["1Mi", "4Mi", "8Mi"]}, "5Mi", "8Mi", "8Mi"), ({"validValues": ["1Mi", "4Mi", "8Mi"]}, "9Mi", "0", "16Mi")])
def test_a_share_is_what_the_scheduler_rounded_it_to(node, policy, asked, given, left):
    node.publish(GPU, shareable("a", 0, {"size": {"value": "16Mi", "requestPolicy": policy}}))
    says(judge(node, claim("new", request("part", GPU, capacity={"requests": {"size": asked}}))), "unknown", asked)
    node.allocate("rounded", (GPU, "a", share("size", given)))
    assert by_zone(node.dump(), GPU)[0] == f"16Mi/16Mi/{left}"


@pytest.mark.parametrize("held, expected, states", [([], "3/2/2", ["free"] * 3), (["a"], "3/2/1", ["blocked", "held", "free"]), (["whole"], "3/2/0", ["held", "blocked", "blocked"])])
def test_partitions_are_alternatives(node, held, expected, states):
    node.publish(GPU, *(partition(name, 0, {"memory": size}) for name, size in [("whole", "40Gi"), ("a", "20Gi"), ("b", "20Gi")]), counters={"card": {"memory": "40Gi"}})
    node.allocate("some", *((GPU, name) for name in held))
    dump = node.dump()
    assert (by_zone(dump, GPU)[0], [each["state"] for each in dump["draDevices"]]) == (expected, states)
    says(judge(node, ONE_GPU), *(("refused", "has 0 free") if held == ["whole"] else ("unknown", "consumesCounters")))


@pytest.mark.parametrize("effect, expected, verdict", [("None", "1/1/1", "fits"), ("NoSchedule", "1/0/0", "refused")])
@pytest.mark.parametrize("by_rule", [False, True])
def test_a_taint_withholds_a_device(node, effect, expected, verdict, by_rule):
    taint = {"key": "example.com/broken", "effect": effect}
    node.publish(GPU, device("a", 0, taints=[taint] * (not by_rule)))
    node.objects += [manifest("resource.k8s.io/v1alpha3", "DeviceTaintRule", "rule", spec={"deviceSelector": {"driver": GPU}, "taint": taint})] * by_rule
    assert (by_zone(node.dump(), GPU)[0], judge(node, ONE_GPU)["verdict"]) == (expected, verdict)
    says(judge(node, claim("tolerant", request("gpu", GPU, tolerations=[{"operator": "Exists"}]))), "unknown", "tolerations")


@pytest.mark.parametrize("version, listed, verdict, replicas", [("v1.34.3", None, "fits", 4), ("v1.34.3", "0", "refused", 0), ("v1.35.0", "0", "fits", 4), ("v1.35.0", "2", "fits", 1)])
def test_a_class_serves_an_extended_resource_where_no_plugin_does(server, version, listed, verdict, replicas):
    server.status["nodeInfo"]["kubeletVersion"] = version
    server.status["allocatable"] |= {"example.com/gpu": listed} if listed else {}
    server.objects.append(device_class("served", f"device.driver == '{GPU}'", extendedResourceName="example.com/gpu"))
    answer = fit(server, pod("new", container(**{"example.com/gpu": 2})))
    assert (answer["verdict"], answer["replicas"]) == (verdict, replicas)


@pytest.mark.parametrize("fixture", ["server", "blade"])
def test_a_selector_beyond_equalities_is_quoted(request, fixture):
    source = template("a100", {"name": "gpu", "exactly": {"deviceClassName": GPU, "selectors": [{"cel": {"expression": attribute("productName") + ".lowerAscii().matches('a100')\n&& true"}}]}})
    says(judge(request.getfixturevalue(fixture), source), "unknown", ".productName.lowerAscii().matches('a100') && true")


@pytest.mark.parametrize(
    "requests, constraints, verdict, replicas, phrase",
    [([request("a", GPU, count=3)], [], "fits", 2, ""),
     ([request("a", GPU, count=9)], [], "refused", 0, "needs 9 of the class gpu.example.com, and the node has 8 free"),
     ([request("a", GPU, count=3)], [{"matchAttribute": ROOT}], "refused", 0, "differ in " + ROOT),
     ([request("a", GPU, count=2), request("b", NIC)], [{"matchAttribute": ROOT}], "fits", 4, ""),
     ([request("a", GPU, count=7), request("b", GPU, attribute("index") + " == 0")], [], "fits", 1, ""),
     ([request("a", GPU, count=8), request("b", GPU, attribute("index") + " == 0")], [], "refused", 0, "compete"),
     ([request("a", "missing")], [], "refused", 0, "the DeviceClass missing does not exist"),
     ([request("a", GPU, allocationMode="All")], [], "unknown", None, 'allocationMode: "All"'),
     ([request("a", GPU, adminAccess=True)], [], "unknown", None, "adminAccess"),
     ([{"name": "a", "firstAvailable": [{"name": "x", "deviceClassName": GPU}]}], [], "unknown", None, "firstAvailable"),
     ([request("a", GPU, count=2)], [{"distinctAttribute": ROOT}], "unknown", None, "distinctAttribute"),
     ([request("a", GPU, cuont=9)], [], "unknown", None, "did you mean count"),
     ([{"name": "a", "deviceClassName": GPU}], [], "unknown", None, "exactly")],
)
def test_fit_judges_the_common_claims_and_no_others(server, requests, constraints, verdict, replicas, phrase):
    answer = judge(server, template("t", *requests, constraints=constraints))
    says(answer, verdict, phrase)
    assert answer["replicas"] == replicas


def test_a_selector_that_fails_on_some_device_leaves_the_verdict_open(server):
    server.objects.append(device_class("any", attribute("index") + " == 3"))
    says(judge(server, claim("c", request("a", "any"))), "unknown", "may stop with an error")


def test_devices_of_no_single_node_never_give_a_no(node):
    node.publish(GPU, device("far"))
    node.objects[-1]["spec"] |= {"nodeName": None, "allNodes": True}
    assert node.dump()["draDevices"] == []
    says(judge(node, ONE_GPU), "unknown", "belongs to no single node")


def test_replicas_share_a_claim_and_an_allocated_one_ties_them_to_its_node(server):
    assert judge(server, claim("shared", request("a", GPU, count=8)))["replicas"] == 110
    mine = server.allocate("mine", (GPU, "gpu-0"))
    server.objects.append(elsewhere := allocated("elsewhere", "other-node", (GPU, "gpu-0")))
    assert fit(server, claiming("new", mine))["verdict"] == "fits"
    says(judge(server, claim("elsewhere", request("r0", GPU))), "refused", "another node's devices")
    says(fit(server, claiming("new", elsewhere | {"metadata": {"name": "absent"}})), "refused", "does not exist")
    says(judge(server, ONE_GPU, nodeName=server.name), "refused", "nodeName")


def test_fit_says_whether_the_pod_can_be_aligned(server):
    best = lambda source, **more: judge(server, source, **more)["bestAlignment"]
    assert [best(ONE_GPU, main=pinned()), best(template("six", request("a", GPU, count=6)), main=pinned())] == ["aligned"] * 2
    server.allocate("near", *((GPU, f"gpu-{i}") for i in range(4)))
    assert [best(ONE_GPU, main=pinned()), best(ONE_GPU, main=pinned("4")), best(ONE_GPU), fit(server, pod("plain"))["bestAlignment"]] == ["split", "aligned", "aligned", None]
    assert "cannot be aligned" in run(server, "fit", "-f-", input=yaml.safe_dump_all([claiming("new", ONE_GPU, main=pinned()), ONE_GPU])).stdout


def test_fit_cannot_tell_the_alignment_of_devices_without_a_zone(blade):
    assert judge(blade, ONE_GPU, main=pinned())["bestAlignment"] == "unknown"
    blade.show_sysfs()
    assert judge(blade, ONE_GPU, main=pinned())["bestAlignment"] == "aligned"


@pytest.mark.parametrize(
    "held, grants, expected",
    [({}, [], None), ({"cpus": [3, 4]}, [], "split"), ({"cpus": [1, 2, 3, 4, 5]}, [], "aligned"), ({"cpus": [2], "memory": [("memory", GI, [1])]}, [], "split"), ({"memory": [("memory", 9 * GI, [0, 1])]}, [], "aligned"),
     ({"cpus": [4], "devices": [("a.io/nic", "x", [0, 1])]}, [], "aligned"), ({"cpus": [4], "devices": [("a.io/nic", "x", [0])]}, [], "split"), ({"cpus": [4], "devices": [("a.io/nic", "x", [])]}, [], "unknown"),
     ({"cpus": [4]}, [0, 1, 2, 3, 4], "aligned"), ({}, [3, 4], "split")],
)
def test_a_pod_is_aligned_if_it_takes_no_more_zones_than_it_must(server, held, grants, expected):
    server.admit(claiming("a", server.allocate("c", *((GPU, f"gpu-{i}") for i in grants))), main=held)
    assert alignment(server) == expected


def test_a_finished_init_container_splits_nothing(node):
    node.admit(pod("a", pinned(), initContainers=[pinned() | {"name": "setup"}]), {"setup": holding([2, 3], 0)}, main=holding([4, 5], 1))
    assert alignment(node) == "aligned"


def test_v1beta1_has_the_same_meaning(server):
    server.allocate("some", (GPU, "gpu-0"))
    expected = server.dump()
    old = copy.deepcopy(template("t", request("a", GPU, count=4))) | {"apiVersion": V1 + "beta1"}
    old["spec"]["spec"]["devices"]["requests"] = [{"name": "a", "deviceClassName": GPU, "count": 4}]
    for item in server.objects:
        if item["kind"] == "ResourceSlice":
            item["apiVersion"] += "beta1"
            item["spec"]["devices"] = [{"name": each.pop("name"), "basic": each} for each in item["spec"]["devices"]]
    assert server.dump()["draDevices"] == expected["draDevices"] and judge(server, old)["replicas"] == 1


def test_a_malformed_object_is_one_finding_and_hides_only_its_own_devices(server):
    server.publish("odd.example.com", device("a", None, {NUMA: {"int": "many"}}))
    broken = server.allocate("broken", (GPU, "gpu-0"))
    broken["spec"]["devices"]["requests"][0]["exactly"]["count"] = "some"
    server.admit(claiming("a", broken))
    dump = server.dump()
    assert [(each["code"], each["subject"].split("/")[0]) for each in dump["findings"]] == [("invalid-object", "ResourceClaim"), ("invalid-object", "ResourceSlice")]
    assert [by_zone(dump, driver) for driver in (GPU, NIC, "odd.example.com")] == [["4/4/None", "4/4/4", None], ["2/2/2", "2/2/2", None], [None, None, "None/None/None"]]
    assert dump["pods"][0]["alignment"] == "unknown"
    assert [judge(server, template("t", request("a", GPU, count=count)))["verdict"] for count in (7, 8, 9)] == ["fits", "unknown", "refused"]


def test_a_class_without_its_api_version_leaves_only_its_own_claims_open(server):
    server.objects.append({key: value for key, value in device_class("cut").items() if key != "apiVersion"})
    assert judge(server, ONE_GPU)["verdict"] == "fits"
    says(judge(server, template("t", request("a", "cut"))), "unknown", "apiVersion is missing")


@pytest.mark.parametrize("quotas", [[resource_quota("tenant-a", "q", {GPUS_KEY: "40"})], [tenant("tenant-root", "a", {}), resource_quota("tenant-a", "tenant-quota", {GPUS_KEY: "40"})]])
def test_quotas_count_devices_by_class(server, quotas):
    space = {"namespace": "tenant-a"}
    server.objects += [*quotas, claim("all", request("a", GPU, allocationMode="All"), **space), claim("three", request("a", GPU, count=3), request("b", NIC), **space), claim("other", request("a", GPU))]
    (figures,) = [quota["resources"][GPUS_KEY] for quota in server.dump()["quotas"] if quota["namespace"] == "tenant-a"]
    assert (figures["used"], figures["available"]) == ("35", "5")
    each, once = template("t", request("a", GPU, count=2), **space), claim("c", request("a", GPU, count=2), **space)
    assert [judge(server, *sources, **space)["replicas"] for sources in ([each], [once], [each, once])] == [2, 110, 1]
    assert judge(server, template("t", request("a", GPU, count=6), **space), **space)["refusedBy"] == "quota"


def test_stranded_counts_claimed_devices(server):
    server.admit(claiming("a", server.allocate("five", *((GPU, f"gpu-{i}") for i in range(3, 8))), main=pinned("3")), main=holding([1, 2, 3], 0))
    figures = lambda *flags, **options: json.loads(run(server, "stranded", "-ojson", "--sample=0s", *flags, **options).stdout)["stranded"]["total"]["resources"]
    server.allocate("nics", (NIC, "nic-2"), (NIC, "nic-3"))
    assert json.loads(run(server, "stranded", "-ojson", "--sample=0s").stdout)["stranded"]["total"]["cpusWithoutDevices"] == 4
    assert figures()[GPU] == {"free": "3", "stranded": "3", "withoutCpus": "3"} and figures()["cpu"]["stranded"] == "4"
    assert figures("-f-", input=yaml.safe_dump_all([claiming("new", ONE_GPU), ONE_GPU]))[GPU] == {"free": "3", "stranded": "0", "withoutCpus": "0"}
