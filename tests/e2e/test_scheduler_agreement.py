"""Seeded random claims on made-up slices. `fit` and `available` must agree with the real kube-scheduler. CLAIMS sets how
many claims of the common forms there are, and SEED which. A fifth as many more meet shares, partitions and taints."""

import collections
import itertools
import json
import os
import random
import time

import pytest
import yaml

from harness import binary, eventually, require
from harness.api import path_of
from harness.control_plane import ControlPlane
from harness.dra import GPU, NIC, NUMA, ROOT, V1, claim, claiming, device, device_class, partition, request, resource_slice, shareable, template
from harness.node import ALLOCATABLE, READY
from harness.objects import container, manifest, pod

CLAIMS = int(os.environ.get("CLAIMS", 40))
CLAIMS_PER_NODE = 10
GATES = "DRAConsumableCapacity=true,DRAPartitionableDevices=true,DRADeviceTaints=true"
MIG, LINK, SERVED = "mig.example.com", "link.example.com", "example.com/gpu"
SIZES = [4, 2, 2, 1, 1, 1]  # of the partitions of a card of 4
CLASSES = [device_class(name) for name in (GPU, NIC, MIG, LINK)] + [
    device_class("big", f'device.driver == "{GPU}" &&\ndevice.attributes["{GPU}"].model == \'big\'', extendedResourceName=SERVED),
    device_class("rdma", f"device.attributes['{NIC}'].rdma == true && device.driver == '{NIC}'"),
]


@pytest.fixture
def api(tmp_path_factory, is_gated):
    require("etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager", "kubectl")
    folder = tmp_path_factory.mktemp("api")
    (folder / "feature-gates").write_text(GATES if is_gated else "DRAExtendedResource=true")
    with ControlPlane(folder) as plane:
        plane.install()
        plane.ensure(*CLASSES)
        plane.run("scheduler")
        plane.run("controllers", "resource-claim-controller")
        yield plane


def random_slices(dice, name, is_gated):
    def placed(prefix, i, attributes):
        root = dice.randrange(4)
        taints = [{"key": "example.com/hot", "effect": "NoSchedule"}] * (is_gated and dice.random() < 0.25)
        return device(f"{prefix}-{i}", root // 2, attributes | {ROOT: f"pci0000:{root}0"}, taints=taints)

    # With the gates on, the scheduler of 1.34.3 crashes if a request takes more devices than one of its slices has.
    gpus = [placed("gpu", i, {"model": dice.choice(["big", "small"]), "index": i}) for i in range(dice.randint(6, 10))]
    nics = [placed("nic", i, {"rdma": dice.random() < 0.6}) for i in range(dice.randint(3, 6))]
    slices = [resource_slice(name, GPU, gpus[part::2], suffix=f"-{part}", generation=2, count=2) for part in (0, 1)]
    slices += [resource_slice(name, GPU, [device("stale", 0, {"model": "big", "index": 0})]), resource_slice(name, NIC, nics, count=dice.choice([1, 1, 2]))]
    parts = [partition(f"part-{zone}-{i}", zone, {"memory": size}, f"card-{zone}", {"id": f"part-{zone}-{i}"}) for zone in (0, 1) for i, size in enumerate(SIZES)]
    gated = [resource_slice(name, MIG, parts, counters={f"card-{zone}": {"memory": 4} for zone in (0, 1)})]
    # The scheduler of 1.34.3 checks a share against the first device of the slice, whichever it has picked.
    gated += [resource_slice(name, LINK, [shareable(f"link-{zone}", zone, {"speed": 10})], suffix=f"-{zone}", count=2) for zone in (0, 1)]
    return slices + gated * is_gated


def random_common_claim(dice):
    of_gpu = [f"device.attributes['{GPU}'].model == '{dice.choice(['big', 'small', 'none'])}'", f'{dice.randrange(6)} == device.attributes["{GPU}"]["index"]', f"device.attributes['{GPU}'].index == '1'"]
    in_zone = f"(device.attributes['resource.kubernetes.io'].numaNode == {dice.randrange(2)})"
    requests = []
    for i in range(dice.choice([1, 1, 2, 2, 3])):
        of_class = dice.choices([GPU, "big", NIC, "rdma", "missing"], [10, 4, 4, 3, 0.3])[0]
        terms = [in_zone] * (dice.random() < 0.2) + dice.choices(of_gpu, [6, 3, 1]) * (of_class in (GPU, "big") and dice.random() < 0.25)
        requests.append(request(f"r{i}", of_class, *([" && ".join(terms)] if terms and dice.random() < 0.5 else terms), count=dice.choice([1, 1, 1, 1, 2, 2, 3])))
    names = [each["name"] for each in requests]
    constraints = [{"matchAttribute": dice.choice([NUMA, NUMA, ROOT, f"{GPU}/model"]), "requests": dice.sample(names, dice.randint(0, len(names)))} for _ in range(dice.choice([0, 0, 1, 1, 2]))]
    return requests, constraints


def random_gated_claim(dice, devices):
    """Also says whether the dump's `devices` leave room for it, if they can."""
    part = dice.choice([each for each in devices if each["driver"] == MIG])
    speed = dice.randint(1, 8)
    return dice.choice([
        ([request("r", MIG, f"device.attributes['{MIG}'].id == '{part['name']}'")], part["state"] == "free"),
        ([request("r", LINK, capacity={"requests": {"speed": str(speed)}})], any(int(each["left"][f"{LINK}/speed"]) >= speed for each in devices if each["driver"] == LINK)),
        ([request("r", MIG, count=dice.randint(1, 3))], None),
        ([request("r", LINK)], None),
        ([request("r", GPU, count=dice.randint(1, 3), tolerations=[{"operator": "Exists"}])], None),
    ])


def expected_available(slices, results):
    """By driver and zone, from the scheduler's allocations."""
    available, held = collections.Counter(), {result["device"] for result in results}
    for item in slices:
        for each in item["spec"]["devices"]:
            place = item["spec"]["driver"], each["attributes"][NUMA]["int"]
            if place[0] == LINK:
                available[place] += 10 - sum(int(result["consumedCapacity"]["speed"]) for result in results if result["device"] == each["name"])
            elif place[0] == MIG:
                sizes = lambda is_held: [size for i, size in enumerate(SIZES) if (f"part-{place[1]}-{i}" in held) == is_held]
                available[place] = max(n for n in range(7) for some in itertools.combinations(sizes(False), n) if sum(some) + sum(sizes(True)) <= 4)
            elif each["name"] != "stale":
                available[place] += each["name"] not in held and not each.get("taints")
    return dict(available)


class Trial:
    """One node, with pods that come and go."""

    def __init__(self, api, node, dice, is_gated):
        self.api, self.node, self.dice, self.is_gated, self.running = api, node, dice, is_gated, []
        self.space = api.add_namespace(node.name)
        api.patch(path_of(api.create(manifest("v1", "Node", node.name, None, {"trial": node.name}, status=READY | {"allocatable": ALLOCATABLE, "capacity": ALLOCATABLE}))), {"spec": {"taints": []}})
        self.slices = [api.create(each) for each in random_slices(dice, node.name, is_gated)]
        self.flags = [*node.start_kubelet().flags, "--kubeconfig", api.kubeconfig]

    def claims(self):
        return self.api.get(f"/apis/{V1}/namespaces/{self.space}/resourceclaims")["items"]

    def check_available(self):
        dump = binary.dump(*self.flags)
        results = [result for each in self.claims() for result in each["status"].get("allocation", {"devices": {}})["devices"].get("results", [])]
        assert {(driver, zone["id"]): int(own["available"]) for zone in dump["zones"] for driver, own in zone["dra"].items()} == expected_available(self.slices, results)
        return dump["draDevices"]

    def is_scheduled(self, item, is_expected):
        """The scheduler's caches can lag. So a pod that gets no answer is made anew, and a refusal that we do not expect
        gets time to pass."""

        def comes_true(probe, seconds):
            deadline = time.monotonic() + seconds
            while not (holds := probe(self.api.get(path_of(item)))) and time.monotonic() < deadline:
                time.sleep(0.03)
            return holds

        for patience in (3, 6, 12, 60):
            self.api.create(item)
            if comes_true(lambda stored: stored["status"].get("conditions"), patience):
                return comes_true(lambda stored: "nodeName" in stored["spec"], 15 * is_expected)
            self.remove(item)
        pytest.fail("the scheduler never looked at the pod")

    def remove(self, item):
        """Releases the pod's claims too, because the controller can miss a pod that goes so soon."""
        name = item["metadata"]["name"]
        self.api.delete(item)
        for each in self.claims():
            if any(consumer["name"] == name for consumer in each["status"].get("reservedFor", [])):
                path = f"/apis/{V1}/namespaces/{self.space}/resourceclaims/{each['metadata']['name']}/status"
                assert self.api.request("PATCH", path, {"status": {"reservedFor": None, "allocation": None}}, "application/merge-patch+json")[0] in (200, 404)
        eventually(lambda: all(each["status"].get("reservedFor") or not each["status"].get("allocation") for each in self.claims()))

    def step(self, name, devices):
        dice, has_room = self.dice, None
        requests, constraints = random_common_claim(dice)
        if self.is_gated and dice.random() < 0.7:
            (requests, has_room), constraints = random_gated_claim(dice, devices), []
        source = self.api.create(dice.choice([claim, template])(name, *requests, namespace=self.space, constraints=constraints))
        place = {"namespace": self.space, "nodeSelector": {"trial": self.node.name}}
        item = claiming(name, source, **place)
        if not self.is_gated and dice.random() < 0.1:
            item = pod(name, container(**{SERVED: dice.randint(1, 3)}), **place)
        (verdict,) = json.loads(binary.run("fit", "-f-", "-ojson", *self.flags, input=yaml.safe_dump(item)).stdout)["verdicts"]
        is_scheduled = self.is_scheduled(item, verdict["verdict"] == "fits" or bool(has_room))
        allowed = ["fits" if is_scheduled else "refused"] + ["unknown"] * self.is_gated
        assert verdict["verdict"] in allowed and has_room in (None, is_scheduled), json.dumps([source["spec"], verdict["reasons"], devices])
        self.running.append(item) if is_scheduled else self.remove(item)
        return verdict["verdict"]

    def run(self):
        verdicts, devices = [], self.check_available()
        for i in range(CLAIMS_PER_NODE):
            verdicts.append(self.step(f"pod-{i}", devices))
            if self.running and self.dice.random() < 0.35:
                self.remove(self.running.pop(self.dice.randrange(len(self.running))))
            devices = self.check_available()
        self.api.delete(manifest("v1", "Node", self.node.name))
        self.node.stop_kubelet()
        return verdicts


@pytest.mark.parametrize("is_gated", [False, True])
def test_fit_and_available_agree_with_the_scheduler(api, new_node, is_gated):
    dice = random.Random(f"{os.environ.get('SEED', 1)} {is_gated}")
    nodes = -(-CLAIMS // (5 if is_gated else 1) // CLAIMS_PER_NODE)
    verdicts = collections.Counter(verdict for _ in range(nodes) for verdict in Trial(api, new_node(), dice, is_gated).run())
    print(verdicts)
    assert verdicts["unknown"] if is_gated else verdicts["fits"] and verdicts["refused"]
