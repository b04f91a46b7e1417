"""What `fit` costs for a pod with a claim, on 5,000 nodes of eight GPUs of which half are claimed."""

import json
import tempfile
from pathlib import Path

import yaml

from benchmarks.manifests import measure
from harness import TOP
from harness.dra import BUS, GPU, NUMA, ROOT, allocated, claiming, device, device_class, request, resource_slice, template
from harness.node import READY
from harness.objects import container, manifest, pod

NODES = 5000
STATE = yaml.safe_load((TOP / "tests/golden/state-v1.yaml").read_text())["spec"] | {"reportedAt": "2100-01-01T00:00:00Z"}
DETAILS = {"addressingMode": "HMM", "architecture": "Ampere", "brand": "Example", "productName": "Example A100-SXM4-40GB", "type": "gpu"} | dict.fromkeys(["computeCapability", "driverVersion", "runtimeVersion"], {"version": "580.126.9"})


def objects_of(name):
    gpus = [device(f"gpu-{i}", i // 4, DETAILS | {BUS: f"0000:{i}0:1c.0", ROOT: f"pci0000:{i // 2}0", "uuid": f"GPU-{name:>34}-{i}"}, capacity={"memory": {"value": "40Gi"}}) for i in range(8)]
    claims = [allocated(f"{name}-{i}", name, (GPU, f"gpu-{i}")) for i in range(0, 8, 2)]
    return [manifest("v1", "Node", name, status=READY), manifest("nodeledger.io/v1alpha1", "NodeState", name, spec=STATE), resource_slice(name, GPU, gpus), *claims]


def main():
    source = template("two", request("gpus", GPU, count=2), constraints=[{"matchAttribute": NUMA}])
    items = [item for i in range(NODES) for item in objects_of(f"node-{i}")] + [device_class(GPU), source]
    with tempfile.TemporaryDirectory() as folder:
        for kind in {item["kind"] for item in items}:
            Path(folder, f"{kind}.json").write_text(json.dumps({"kind": "List", "items": [item for item in items if item["kind"] == kind]}))
        for what, item in [("a claim", claiming("new", source, main=container(cpu="2", memory="1Gi"))), ("no claim", pod("new", container(cpu="2", memory="1Gi")))]:
            Path(folder, "pod").write_text(json.dumps(item))
            measure(what, "fit", "--all-nodes", "--objects", folder, "-f", f"{folder}/pod")


if __name__ == "__main__":
    main()
