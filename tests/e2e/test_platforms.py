"""Finding the kubelet's folder and configuration on made-up hosts that are laid out like the common platforms."""

import json
import shutil

import pytest
import yaml

from harness import attributes, binary, codes, eventually, triples
from harness.host import write
from harness.node import ALLOCATABLE
from harness.objects import container, manifest, pod

MANAGERS = {"kind": "KubeletConfiguration", "cpuManagerPolicy": "static", "memoryManagerPolicy": "Static"}
STOCK = json.dumps({"kind": "KubeletConfiguration"})
STATIC = json.dumps(MANAGERS | {"topologyManagerPolicy": "best-effort"})
WHOLE = json.dumps(MANAGERS | {"topologyManagerPolicy": "restricted"})
DROP_IN = json.dumps({"kind": "KubeletConfiguration", "topologyManagerPolicy": "restricted"})
FLAGS = "--cpu-manager-policy=static --memory-manager-policy Static --topology-manager-policy=restricted"
ARGS = ["cpu-manager-policy=static", "--memory-manager-policy=Static", "topology-manager-policy=restricted"]
USUAL = "var/lib/kubelet/config.yaml"
KUBEADM = "var/lib/kubelet/kubeadm-flags.env"
UNIT = "etc/systemd/system/kubelet.service.d"
K3S = "var/lib/rancher/k3s/agent/etc/kubelet.conf.d"
# In each, the policy in force is `restricted`.
PLATFORMS = {
    "kubeadm": {USUAL: STOCK, KUBEADM: f'KUBELET_KUBEADM_ARGS="{FLAGS}"\n', "etc/kubernetes/kubelet.conf": "kind: Config"},
    "kubeadm extra": {USUAL: STATIC, KUBEADM: 'KUBELET_KUBEADM_ARGS="--topology-manager-policy=none"', "etc/sysconfig/kubelet": "KUBELET_EXTRA_ARGS=--topology_manager_policy='restricted'\r\n"},
    "kubeadm edited": {USUAL: WHOLE, "etc/default/kubelet": '\ufeffKUBELET_EXTRA_ARGS="--topology-manager-policy=none"\n# KUBELET_EXTRA_ARGS=--topology-manager-policy=none\nexport KUBELET_EXTRA_ARGS="--v=2"\n'},
    "kubeadm continued": {USUAL: STOCK, "etc/default/kubelet": 'KUBELET_EXTRA_ARGS="' + FLAGS.replace(" ", " \\\n\t") + '"\n'},
    "kubeadm drop-ins": {USUAL: STATIC, KUBEADM: 'KUBELET_KUBEADM_ARGS="--config-dir=/etc/more"', "etc/more/1.conf": DROP_IN},
    "a stale file": {USUAL: STATIC, "etc/default/kubelet": "A=--config=/etc/real.yaml", "etc/real.yaml": WHOLE},
    "k3s": {f"{K3S}/00-k3s-defaults.conf": STATIC, f"{K3S}/20-cli-config-dir/a.conf": DROP_IN},
    "k3s arguments": {"etc/rancher/k3s/config.yaml": yaml.safe_dump({"kubelet-arg": ARGS[:2]}), "etc/rancher/k3s/config.yaml.d/a.yaml": f"kubelet-arg+: {ARGS[2]}"},
    "rke2": {"var/lib/rancher/rke2/agent/etc/kubelet.conf.d/00-rke2-defaults.conf": STATIC, "etc/rancher/rke2/config.yaml": yaml.safe_dump({"kubelet-arg": ARGS[2:]})},
    "microk8s": {"var/snap/microk8s/current/args/kubelet": "--root-dir=${SNAP_COMMON}/var/lib/kubelet\n" + FLAGS.replace(" -", "\n-")},
    "microk8s file": {"var/snap/microk8s/current/args/kubelet": "--config=${SNAP_DATA}/args/more.yaml\n", "var/snap/microk8s/current/args/more.yaml": WHOLE},
    "k0s": {"run/k0s/kubelet/config.yaml": WHOLE, "var/lib/k0s/kubelet-config.yaml": STATIC},
    "old k0s": {"var/lib/k0s/kubelet-config.yaml": WHOLE},
    "talos": {"etc/kubernetes/kubelet.yaml": WHOLE},
    "openshift": {"etc/kubernetes/kubelet.conf": STATIC, "etc/openshift/kubelet.conf.d/20-a.conf": DROP_IN},
    "eks": {"etc/kubernetes/kubelet/config.json": STATIC, "etc/kubernetes/kubelet/config.json.d/40-nodeadm.conf": DROP_IN, "etc/eks/kubelet/environment": 'NODEADM_KUBELET_ARGS="--config=/etc/kubernetes/kubelet/config.json"'},
    "old eks": {"etc/kubernetes/kubelet/kubelet-config.json": STOCK, f"{UNIT}/30-kubelet-extra-args.conf": f"[Service]\nEnvironment='KUBELET_EXTRA_ARGS={FLAGS}'\n"},
    "bottlerocket": {"etc/kubernetes/kubelet/config": WHOLE},
    "gke": {"home/kubernetes/kubelet-config.yaml": WHOLE, "etc/default/kubelet": 'KUBELET_OPTS="--v=2 --config /home/kubernetes/kubelet-config.yaml"'},
    "aks": {"etc/default/kubeletconfig.json": WHOLE, "etc/default/kubelet": "KUBELET_FLAGS=--address=0.0.0.0 --max-pods=30\n"},
    "aks flags": {"etc/default/kubelet": f"KUBELET_FLAGS=--kube-reserved=cpu=100m {FLAGS}\nKUBELET_NODE_LABELS=a=b\n"},
}
UNKNOWABLE = {
    "nothing": ({}, "nor the kubelet's configuration of another known platform"),
    "a stock file": ({USUAL: STOCK}, "CPU manager is static"),
    "hidden memory flags": ({USUAL: json.dumps(MANAGERS | {"memoryManagerPolicy": "None"})}, "memory manager is static"),
    "only extra flags": ({"etc/default/kubelet": f"KUBELET_EXTRA_ARGS={FLAGS}"}, "there is no"),
    "an unseen file": ({USUAL: WHOLE, KUBEADM: "A=--config=/etc/real.yaml"}, "real.yaml"),
    "unseen drop-ins": ({USUAL: WHOLE, KUBEADM: "A=--config-dir=/etc/more"}, "drop-ins"),
    "two platforms": ({USUAL: STATIC, "etc/kubernetes/kubelet.yaml": WHOLE}, "several platforms"),
    "a broken secret": ({"etc/rancher/k3s/config.yaml": 'token: "SECRET\n: ['}, "cannot make out kubelet-arg"),
}


def lay_out(node, files):
    (node.state / "config.yaml").unlink()
    for path, text in files.items():
        write(node.root / path, text)


def policy_of(dump):
    return attributes(dump["nodeResourceTopology"]).get("topologyManagerPolicy")


def fit(node, cpu, *flags):
    item = pod("a", container(cpu=cpu, memory="1Gi") if cpu else container())
    result = binary.run("fit", "-f-", *flags or node.one_shot_flags(), input=json.dumps(item))
    return result.returncode, result.stdout + result.stderr


def add_node(node, version="v1.34.3", annotations=None):
    status = {"allocatable": ALLOCATABLE, "nodeInfo": {"kubeletVersion": version}}
    node.objects.append(manifest("v1", "Node", node.name, annotations=annotations, status=status))


@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_policy_is_found(node, platform):
    lay_out(node, PLATFORMS[platform])
    dump = node.dump()
    assert (policy_of(dump), codes(dump)) == ("restricted", [])


@pytest.mark.parametrize("case", UNKNOWABLE)
def test_a_policy_that_cannot_be_known_is_left_out_with_a_finding(node, case):
    files, phrase = UNKNOWABLE[case]
    lay_out(node, files)
    add_node(node)
    dump = node.dump()
    assert (policy_of(dump), codes(dump)) == (None, ["kubelet-config-unknown"])
    assert phrase in dump["findings"][0]["message"] and "SECRET" not in json.dumps(dump)
    assert [fit(node, cpu)[0] for cpu in ("1", None)] == [2, 0]


@pytest.mark.parametrize("product", ["k3s", "rke2"])
@pytest.mark.parametrize("version, policy", [("v1.31.4+k3s1", "restricted"), ("v1.32.1+k3s1", None)])
def test_the_nodes_annotation_is_enough_until_there_are_drop_ins(node, product, version, policy):
    words = ["server", "--kubelet-arg", ARGS[0], "--kubelet-arg", *ARGS[1].split("="), "--token", "********", "--kubelet-arg", ARGS[2]]
    add_node(node, version, {f"{product}.io/node-args": json.dumps(words)})
    assert policy_of(node.dump()) == policy


@pytest.mark.parametrize(
    "flags, code",
    [
        ("--cpu-manager-policy-options=full-pcpus-only=true --cpu-manager-policy-options strict-cpu-reservation=false", 1),
        ("--cpu-manager-policy-options=full-pcpus-only=T", 1),
        ("--cpu-manager-policy-options=full-pcpus-only=1 --cpu-manager-policy-options=full-pcpus-only=f", 0),
        ("--cpu-manager-policy-options=align-by-die=0", 0),
        ("--topology-manager-policy-options=new=true --topology-manager-policy-options=prefer-closest-numa-nodes=t", 2),
    ],
)
def test_repeated_options_add_up_and_are_read_as_go_reads_them(node, flags, code):
    add_node(node)
    write(node.root / KUBEADM, f"A={flags}")
    assert fit(node, "3")[0] == code


def test_feature_gates_of_the_flags_are_merged_into_the_files(node):
    add_node(node, "v1.36.0")
    node.configure(topologyManagerPolicy="single-numa-node", topologyManagerScope="pod", featureGates={"PodLevelResourceManagers": True})
    item = json.dumps(pod("a", resources={"limits": {"cpu": "4", "memory": "1Gi"}}))
    for gate, pool in (("Other=true", "4-7"), ("PodLevelResourceManagers=false", None)):
        write(node.root / KUBEADM, f"A=--feature-gates={gate}")
        (verdict,) = json.loads(binary.run("fit", "-f-", "-ojson", *node.one_shot_flags(), input=item).stdout)["verdicts"]
        assert (verdict["verdict"], verdict.get("pool", {}).get("cpus")) == ("fits", pool)


def test_a_newer_kubelet_gets_the_newest_rules_and_fit_says_so(node):
    add_node(node, "v1.39.1")
    code, text = fit(node, "1")
    assert code == 0 and "v1.39 differs from v1.37" in text


def test_a_kubelet_that_refuses_configz_is_read_from_its_files(node, serve):
    url = serve({"/configz": 403})
    assert policy_of(node.dump("--kubelet-config-uri", url + "/configz")) == "single-numa-node"
    lay_out(node, {USUAL: STOCK})
    dump = node.dump("--kubelet-config-uri", url + "/configz")
    assert policy_of(dump) is None and all(part in dump["findings"][0]["message"] for part in ("HTTP 403", "CPU manager is static"))


def test_configz_is_asked_again_under_an_overridden_policy(api, live_node, start, serve):
    replies = {"/configz": 500}
    flags = ["--kubelet-config-uri", serve(replies) + "/configz", "--topology-policy=restricted", "--topology-scope=pod", "--interval=1s"]
    agent = start(*live_node.flags, "--kubeconfig", api.agent_kubeconfig, *flags)

    def published():
        return [attributes(api.topology(live_node.name))[f"topologyManager{name}"] for name in ("Policy", "MaxNUMANodes")]

    eventually(published, ["restricted", "8"])
    eventually(lambda: "HTTP 500" in agent.log)
    replies["/configz"] = {"kubeletconfig": {"topologyManagerPolicyOptions": {"max-allowable-numa-nodes": "16"}}}
    eventually(published, ["restricted", "16"])


@pytest.fixture
def with_gpus(node):
    """An init container holds both GPUs, and podresources lists one."""
    gpus = node.allocatable["devices"] = [("example.com/gpu", id, [0]) for id in "ab"]
    node.admit(pod("a"), unlisted={"setup": {"devices": gpus}}, main={"devices": gpus[:1]})
    return node


@pytest.mark.parametrize("folder, is_named", [("data/kubelet", True), ("var/lib/k0s/kubelet", False), ("mnt/kubelet", False)])
def test_the_device_checkpoint_stays_behind_when_the_root_moves(with_gpus, folder, is_named):
    node, moved = with_gpus, with_gpus.root / folder
    write(node.root / KUBEADM, "A=--root-dir=/mnt/kubelet")
    moved.mkdir(parents=True)
    for name in ("cpu_manager_state", "memory_manager_state", "pod-resources"):
        (node.state / name).rename(moved / name)
    dump = node.dump(*["--kubelet-state-dir", moved] * is_named)
    assert (triples(dump["nodeResourceTopology"], "example.com/gpu"), codes(dump)) == (["2/2/0", None], [])


def test_a_missing_device_checkpoint_is_a_finding_if_there_are_devices(with_gpus):
    shutil.rmtree(with_gpus.state / "device-plugins")
    assert codes(with_gpus.dump()) == ["checkpoint-unreadable"]


def test_flags_apply_to_a_capture_or_are_refused(with_gpus, tmp_path):
    add_node(with_gpus)
    capture = tmp_path / "node.tar.gz"
    assert binary.run("capture", capture, "--sample=0s", *with_gpus.one_shot_flags()).returncode == 0

    def replayed(*flags):
        dump = json.loads(binary.run("--dump", "--from", capture, *flags).stdout)
        return policy_of(dump), triples(dump["nodeResourceTopology"], "example.com/gpu")[0]

    assert replayed() == ("single-numa-node", "2/2/0")
    assert replayed("--no-checkpoints", "--topology-policy=none", "--topology-scope=pod") == ("none", "2/2/1")
    write(tmp_path / "config.yaml", "no-checkpoints: true\nkubelet-port: 1\n")
    assert replayed("--config", tmp_path / "config.yaml") == replayed()
    for flag in ("--root=/", "--kubelet-state-dir=/", "--kubelet-config-uri=/dev/null", "--kubelet-address=a", "--podresources-socket=/a"):
        result = binary.run("--dump", "--from", capture, flag)
        assert result.returncode == 2 and flag.split("=")[0] in result.stderr
