"""The chart and the image, from install to uninstall. The tests follow on from one another."""

import json
import re

import pytest

from harness import TOP, attributes, binary, throughout
from harness.api import OWN, TOPOLOGIES, path_of
from harness.burners import HALVES, KUBELETS, Burners
from harness.helm import CHART, sets
from harness.lab import PINNED, wait
from harness.manual import commands
from harness.objects import container, manifest, pod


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
    assert [bare.request("GET", f"{OWN}/{kind}", token=token)[0] for kind in ("quotausages", "nodestates")] == [403, 403]


def answers(lab, kubeconfig, folder, *lines):
    """The output and exit code of each command of the plugin."""
    (folder / "pod.json").write_text(json.dumps(pod("new", container(cpu="2", memory="64Mi"))))
    printed = [lab.follow(f"kubectl nodeledger {line} 2>&1 && echo exit 0 || echo exit $?", kubeconfig, folder) for line in lines]
    print(*printed, sep="\n")
    return [re.sub(" +", " ", each) for each in printed]


def test_every_command_answers_an_operator(bare, tmp_path):
    lines = {"fit -f pod.json": "room for 1 replica", "stranded": "node-1 3 ", "findings": "unlisted-cpus", "zones": "held but unlisted", "pods": "burner-a Burstable shared 50m",
             "quotas": "all nodes", "explain batch/burner-a": "ElasticQuota/batch/department", "check": "checked", "capture c": "wrote c", "fit -f pod.json --from c": "room for 1 replica"}
    operator = bare.add_operator()
    for printed, phrase in zip(answers(bare, operator, tmp_path, *lines), lines.values()):
        assert phrase in printed and printed.endswith("exit 0\n") and "403" not in printed.replace("403m", "")


def test_every_command_answers_a_tenant_or_names_the_missing_right(bare, tmp_path):
    missing = 'User "system:serviceaccount:batch:default" cannot list resource "nodes"'
    lines = {"pods": "burner-a Burstable - 50m", "quotas": "ElasticQuota/batch/department", "explain burner-a": "ElasticQuota/batch/team-a", "capture c": "wrote c",
             "findings": "no findings", "fit -f pod.json": missing, "zones": missing, "stranded": missing}
    others = [each["metadata"]["name"] for each in bare.get("/api/v1/pods")["items"] if each["metadata"]["namespace"] != "batch"]
    for printed, phrase in zip(answers(bare, bare.kubeconfig_of("batch", "default"), tmp_path, *lines), lines.values()):
        assert phrase in printed and printed.endswith("exit 2\n" if phrase == missing else "exit 0\n")
        assert not [name for name in others if name in printed]


def test_the_commands_for_troubleshooting_run_as_written(bare, tmp_path):
    (agent,) = bare.get("/api/v1/pods?labelSelector=app.kubernetes.io/component=agent")["items"]
    task = agent["status"]["containerStatuses"][0]["containerID"].split("//")[1]
    # The lab's API server has no route to the kubelet, so the runtime does what `kubectl exec` would ask of it.
    relay = f"""kubectl() {{
      [[ $1 == exec ]] || {{ command kubectl "$@"; return; }}
      [[ $4 == pod/{agent["metadata"]["name"]} ]] && {TOP}/tests/lab/lab ssh ctr -n k8s.io task exec --exec-id manual {task} "${{@:6}}"
    }}
    """
    blocks = [block for heading in ("First steps", "Look inside one node", "Report a bug") for block in commands("troubleshooting.md", heading)]
    assert len(blocks) == (TOP / "docs/troubleshooting.md").read_text().count("```sh")
    script = "".join(blocks).replace("NODE", bare.node).replace("NAMESPACE/POD", "batch/burner-a")
    printed = bare.follow(relay + script, bare.add_operator(), tmp_path)
    assert "unlisted-cpus" in printed and '"schemaVersion": 1' in printed
    for file in ("cluster.tar.gz", "node.tar.gz"):
        bare.follow(f"tar -tzf {file}", folder=tmp_path)
        assert "held but unlisted" in binary.run("zones", "--from", tmp_path / file).stdout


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
        return [item["metadata"]["name"] for path in (TOPOLOGIES, f"{OWN}/nodestates", f"{OWN}/nodeusages", f"{OWN}/nodebudgets", f"{OWN}/budgetrenewals", f"{OWN}/quotausages") for item in bare.get(path)["items"]]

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
