"""The chart and the image, from install to uninstall. The tests follow on from one another."""

import pytest

from harness import attributes, throughout
from harness.api import OWN, TOPOLOGIES, path_of
from harness.burners import HALVES, KUBELETS, Burners
from harness.helm import CHART, sets
from harness.lab import wait
from harness.objects import container, manifest, pod

# Of the three CPUs that are held, podresources lists one.
PINNED = ["4/2/2", "4/4/1"]


def test_an_install_gives_a_ready_agent_and_both_objects(bare, release):
    release("install", "nodeledger", CHART, "--create-namespace", "--wait")
    address, _ = bare.agent_pod()
    assert bare.published() == PINNED
    assert attributes(bare.topology(bare.node))["topologyManagerPolicy"] == "single-numa-node"
    wait(Burners(bare).are_over_their_ceiling)
    assert [name for name, up in bare.metrics(address).items() if name.startswith("source_up") and not up] == []


def test_the_pod_has_no_capability_and_can_neither_write_to_the_host_nor_see_a_secret(bare):
    # Pods that came before it have their tokens mounted below the kubelet's folder, and so does this later one.
    bare.launch(pod("later"))
    _, pid = bare.agent_pod()
    assert "CapEff:\t0000000000000000" in bare.ssh(f"cat /proc/{pid}/status")
    assert bare.writable_host_mounts(pid) == []
    secrets = "find {}/var/lib/kubelet/ -name token -o -name '*.key'"
    assert bare.ssh(secrets.format("")) and bare.ssh(secrets.format(f"/proc/{pid}/root/host")) == ""


def test_its_token_cannot_write_another_nodes_object(bare):
    token = bare.ssh(f"cat /proc/{bare.agent_pod()[1]}/root/var/run/secrets/kubernetes.io/serviceaccount/token")
    other = manifest("topology.node.k8s.io/v1alpha2", "NodeResourceTopology", "other", zones=[])
    assert "only the objects of the node" in bare.request("POST", TOPOLOGIES, other, token=token)[1]["message"]
    bare.create(other)
    patch = ({"topologyPolicies": ["None"]}, "application/merge-patch+json")
    assert bare.request("PATCH", path_of(other), *patch, token=token)[0] == 403
    assert bare.request("PATCH", f"{TOPOLOGIES}/{bare.node}?dryRun=All", *patch, token=token)[0] == 200


def test_a_tenant_who_may_view_the_namespace_may_view_its_quota_usages_alone(bare):
    subjects = [{"kind": "ServiceAccount", "name": "default", "namespace": "batch"}]
    bare.create(manifest("rbac.authorization.k8s.io/v1", "RoleBinding", "view", "batch", roleRef={"kind": "ClusterRole", "name": "view"}, subjects=subjects))
    token = bare.token_of("batch", "default")
    wait(lambda: bare.request("GET", f"{OWN}/namespaces/batch/quotausages/department", token=token)[0], 200)
    assert bare.request("GET", f"{OWN}/quotausages", token=token)[0] == 403


def test_an_upgrade_keeps_the_object_and_the_switches_bring_bpf_and_caps(bare, release):
    uid = bare.topology(bare.node)["metadata"]["uid"]
    release("upgrade", "nodeledger", CHART, "--wait", *sets("bpf.enabled=true", "enforcement.cpu=true", "config.interval=30s"))
    address, pid = bare.agent_pod()
    assert (bare.topology(bare.node)["metadata"]["uid"], bare.published()) == (uid, PINNED)
    assert bare.writable_host_mounts(pid) == ["/host/sys/fs/cgroup", "/host/var/lib/nodeledger"]

    def sampled():
        figures = bare.metrics(address)
        return figures['source_up{source="bpf"}'], sum(cpus for name, cpus in figures.items() if name.startswith("pod_zone_used_cpu") and "burner" in name)

    wait(sampled, (1, pytest.approx(1, rel=0.1)))
    burners = Burners(bare)
    burners.opt_in()
    wait(burners.cpu_max, HALVES)
    assert burners.millicores(20) == pytest.approx([250, 250], rel=0.1)


def test_an_uninstall_leaves_no_cap_and_no_object_of_ours(bare, release):
    release("uninstall", "nodeledger")
    wait(Burners(bare).cpu_max, KUBELETS)

    def left():
        return [item["metadata"]["name"] for path in (TOPOLOGIES, f"{OWN}/nodeusages", f"{OWN}/nodebudgets", f"{OWN}/budgetrenewals", f"{OWN}/quotausages") for item in bare.get(path)["items"]]

    throughout(left, ["other"], 15)
    wait(lambda: bare.get("/api/v1/namespaces/nodeledger/pods")["items"], [])
    assert bare.ssh("ls /var/lib/nodeledger") == ""


def test_without_checkpoints_it_misses_init_containers_and_can_hand_its_object_over(bare, release):
    release("install", "nodeledger", CHART, "--wait", *sets("kubelet.checkpoints=false", "aggregator.enabled=false", "handOver=true"))
    _, pid = bare.agent_pod()
    assert bare.ssh(f"ls /proc/{pid}/root/host/var/lib/kubelet") == "pod-resources\n"
    assert bare.published() == ["4/2/2", "4/4/3"]
    release("uninstall", "nodeledger")
    assert bare.published() == ["4/2/2", "4/4/3"]


def test_the_image_takes_that_object_over_in_a_pod_made_for_nfd(bare):
    uid = bare.topology(bare.node)["metadata"]["uid"]
    rights = {"topology.node.k8s.io/noderesourcetopologies": "create get update", "/nodes": "get list", "/nodes/configz": "get", "/pods": "get list watch"}
    bare.add_account("nfd", rights)
    mounts = {"sys": ("/sys", "/host-sys"), "kubelet": ("/var/lib/kubelet", "/host-var/lib/kubelet")}
    fields = {"NODE_NAME": "spec.nodeName", "NODE_ADDRESS": "status.hostIP"}
    updater = container() | {
        "image": "localhost/nodeledger:dev",
        "command": ["nfd-topology-updater"],
        "env": [{"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}} for name, path in fields.items()],
        "readinessProbe": {"httpGet": {"path": "/healthz", "port": 8080}},
        "securityContext": {"runAsUser": 0, "readOnlyRootFilesystem": True, "capabilities": {"drop": ["ALL"]}},
        "volumeMounts": [{"name": name, "mountPath": inside, "readOnly": True} for name, (_, inside) in mounts.items()],
    }
    volumes = [{"name": name, "hostPath": {"path": outside}} for name, (outside, _) in mounts.items()]
    nfd = pod("nfd", updater, serviceAccountName="nfd", volumes=volumes)
    bare.launch(nfd)
    wait(lambda: bare.get(path_of(nfd))["status"]["containerStatuses"][0]["ready"])
    wait(bare.published, PINNED)
    topology = bare.topology(bare.node)
    assert (topology["metadata"]["uid"], attributes(topology)["topologyManagerPolicy"]) == (uid, "single-numa-node")
    bare.delete(nfd)
