"""The chart and the plain manifests, on a real API server that has nothing of ours in it."""

import json
import subprocess

import pytest
import yaml

from harness import TOP, binary, eventually, named, require
from harness.api import collection_of, load, path_of
from harness.control_plane import ControlPlane
from harness.helm import CHART, helm, render, sets
from harness.kubectl import kubectl
from harness.objects import loose_crd, manifest, namespace

EVERYTHING = sets(
    *(f"{switch}=true" for switch in ["bpf.enabled", "bpf.sysAdmin", "enforcement.cpu", "enforcement.inherited"]),
    *(f"monitoring.{part}=true" for part in ["podMonitor", "alerts", "dashboard"]),
    "config.report-interval=10s",
    "config.system-namespaces={kube-system,monitoring}",
    "agent.podAnnotations.team=a",
    "agent.podLabels.team=a",
    "agent.extraEnv[0].name=A",
    "image.pullSecrets[0].name=pull",
)
VARIANTS = {
    "default": [],
    "everything": EVERYTHING,
    "dry-run": sets("enforcement.cpu=true", "enforcement.dryRun=true"),
    "least": sets("kubelet.checkpoints=false", "aggregator.enabled=false", "agent.topology=false", "handOver=true"),
    "open": sets("metrics.auth=false", "monitoring.podMonitor=true"),
    "certificate": sets("metrics.tlsSecret=serving", "monitoring.podMonitor=true"),
    "shadow": sets("agent.shadow=true"),
    "moved": sets("kubelet.rootDir=/data/kubelet"),
    "units": sets("agent.enabled=false"),
    "cgroup-v1": sets(r"host.cgroupV1Controllers={cpu\,cpuacct,memory}"),
} | {file.stem: ["--values", file] for file in sorted((CHART / "platforms").iterdir())}
TOPOLOGY_CRD = load("deploy/crds/noderesourcetopologies.yaml")[0]


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    require("etcd", "kube-apiserver", "kubectl")
    with ControlPlane(tmp_path_factory.mktemp("api")) as plane:
        plane.ensure(namespace("nodeledger"), loose_crd("security.openshift.io", "SecurityContextConstraints", "securitycontextconstraints", "v1"))
        plane.ensure(*(loose_crd("monitoring.coreos.com", kind, kind.lower() + "s", "v1") for kind in ("PodMonitor", "PrometheusRule")))
        yield plane


def dry_run(api, *arguments, **options):
    result = kubectl(api, *arguments, "--dry-run=server", **options)
    assert result.returncode == 0, result.stderr


def pod_of(objects):
    return objects["DaemonSet", "nodeledger"]["spec"]["template"]["spec"]


def powers(objects):
    """The agent's capabilities, its writable mounts, and all rights that are granted to anyone."""
    (agent,) = pod_of(objects)["containers"]
    rules = [rule for (kind, _), item in objects.items() if kind.endswith("Role") for rule in item["rules"]]
    return {
        *agent["securityContext"]["capabilities"].get("add", []),
        *(mount["mountPath"] for mount in agent["volumeMounts"] if not mount.get("readOnly")),
        *(f"{verb} {resource}" for rule in rules for verb in rule["verbs"] for resource in rule.get("resources") or rule["nonResourceURLs"]),
    }


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_server_accepts_each_variant_and_the_binary_its_arguments(api, node, tmp_path, variant):
    objects = render(*VARIANTS[variant])
    dry_run(api, "create", "--validate=strict", "-f-", input=yaml.safe_dump_all(objects.values()))

    (tmp_path / "config.yaml").write_text(objects.get(("ConfigMap", "nodeledger"), {}).get("data", {}).get("config.yaml", ""))
    for item in objects.values():
        spec = item.get("spec", {}).get("template", {}).get("spec", {})
        for each in spec.get("initContainers", []) + spec.get("containers", []):
            if each["args"][0] in ("release", "withdraw"):
                result = binary.run(*each["args"], "--root", node.root)
                assert result.returncode == 0 or "no API server is configured" in result.stderr, result.stderr
                continue
            flags = [flag for flag in each["args"] if flag.startswith("--")]
            role = ["--aggregate"] if "aggregate" in each["args"] else []
            result = binary.run("config", *role, *flags, "--root", node.root, "--config", tmp_path / "config.yaml")
            assert result.returncode == 0, result.stderr


def test_the_plain_manifests_are_the_charts_and_the_server_accepts_them(api, tmp_path):
    require("helm")
    subprocess.run([TOP / "scripts/manifests", tmp_path], check=True)
    committed = {file.name: file.read_text() for file in (TOP / "deploy").glob("*.yaml") if file.name != "kustomization.yaml"}
    committed["clusterquotausages.yaml"] = (TOP / "deploy/crds/clusterquotausages.yaml").read_text()
    assert committed == {file.name: file.read_text() for file in tmp_path.iterdir()}, "run scripts/manifests"
    dry_run(api, "apply", "-k", TOP / "deploy")

    built = subprocess.run(["kubectl", "kustomize", TOP / "deploy"], check=True, capture_output=True).stdout
    installed = {key for key in render(*sets("crds.topology=false"), "--no-hooks")} | {("Namespace", "nodeledger")}
    spared = {("CustomResourceDefinition", f"{plural}.nodeledger.io") for plural in ("usagetotals", "usagehistories")}
    assert {(item["kind"], item["metadata"]["name"]) for item in yaml.safe_load_all(built)} == installed - spared


def test_the_default_pod_has_no_power_and_each_switch_adds_only_its_own():
    default = render()
    spec = pod_of(default)
    assert not {"hostPID", "hostNetwork", "hostIPC"} & set(spec)
    assert spec["containers"][0]["securityContext"] == {
        "runAsUser": 0,
        "allowPrivilegeEscalation": False,
        "readOnlyRootFilesystem": True,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    assert all(mount["readOnly"] for mount in spec["containers"][0]["volumeMounts"])

    def added(*values):
        return powers(render(*sets(*values))) - powers(default)

    assert added("bpf.enabled=true") == {"BPF", "PERFMON"}
    assert added("enforcement.inherited=true") == {"create resourcequotas", "patch resourcequotas"}
    assert added("enforcement.cpu=true") == {"/host/sys/fs/cgroup", "/host/var/lib/nodeledger", "create budgetrenewals", "patch budgetrenewals"}
    assert "/host/sys/fs/cgroup" not in added("enforcement.cpu=true", "enforcement.dryRun=true")


@pytest.mark.parametrize("values", [[], ["enforcement.cpu=true"], ["enforcement.cpu=true", "enforcement.dryRun=true"]])
def test_every_agent_pod_and_the_uninstall_can_undo_caps(values):
    objects = render(*sets(*values, "enforcement.stateDir=/data/caps"))
    hook = objects["DaemonSet", "nodeledger-release"]["spec"]["template"]["spec"]
    for spec, (release,) in ((pod_of(objects), pod_of(objects)["initContainers"]), (hook, hook["containers"])):
        writable = {named(spec["volumes"], mount["name"])["hostPath"]["path"] for mount in release["volumeMounts"] if not mount.get("readOnly")}
        assert (release["args"][0], writable) == ("release", {"/sys/fs/cgroup", "/data/caps"})


def test_metrics_are_guarded_even_with_the_values_of_a_chart_that_had_no_such_key():
    objects = render(*sets("metrics=null", "monitoring.podMonitor=true"))
    (endpoint,) = objects["PodMonitor", "nodeledger"]["spec"]["podMetricsEndpoints"]
    assert endpoint["scheme"] == "https" and ("Secret", endpoint["authorization"]["credentials"]["name"]) in objects
    for key in (("DaemonSet", "nodeledger"), ("Deployment", "nodeledger-aggregator")):
        (each,) = objects[key]["spec"]["template"]["spec"]["containers"]
        assert "--metrics-auth" in each["args"] and named(each["ports"], endpoint["port"])
        assert each["livenessProbe"]["httpGet"]["scheme"] == each["readinessProbe"]["httpGet"]["scheme"] == "HTTPS"
    assert not [right for right in powers(render(*sets("metrics.auth=false"))) if "review" in right]


@pytest.mark.parametrize("version, held", [("1.30.0", False), ("1.31.0", True)])
def test_units_are_held_to_their_node_only_where_a_token_can_be_bound_to_one(version, held):
    assert (("ValidatingAdmissionPolicy", "nodeledger-own-node") in render(*sets("agent.enabled=false"), version=version)) == held


def test_without_checkpoints_only_the_sockets_folder_is_mounted():
    volumes = pod_of(render(*sets("kubelet.checkpoints=false", "kubelet.rootDir=/data/kubelet")))["volumes"]
    assert named(volumes, "kubelet")["hostPath"]["path"] == "/data/kubelet/pod-resources"


def test_an_old_cluster_gets_nodes_proxy_only_with_leave():
    old = render(version="1.29.0")
    assert not [right for right in powers(old) if "nodes/" in right]
    assert "ValidatingAdmissionPolicy" not in {kind for kind, _ in old} and "recursiveReadOnly" not in json.dumps(pod_of(old))
    assert "get nodes/proxy" in powers(render(*sets("kubelet.allowNodesProxy=true"), version="1.29.0"))
    # A new server can have older kubelets.
    assert powers(render(*sets("kubelet.allowNodesProxy=true"))) - powers(render()) == {"get nodes/proxy"}


def host_mounts(objects):
    """Host paths by where the agent sees them."""
    spec = pod_of(objects)
    volumes = {mount["mountPath"]: named(spec["volumes"], mount["name"]) for mount in spec["containers"][0]["volumeMounts"]}
    return {inside: volume["hostPath"]["path"] for inside, volume in volumes.items() if "hostPath" in volume}


@pytest.mark.parametrize("root", ["/data/kubelet", "/data/kubelet/"])
def test_a_moved_root_also_mounts_the_device_checkpoint(root):
    mounts = host_mounts(render(*sets(f"kubelet.rootDir={root}")))
    assert mounts["/host/data/kubelet"] == root and mounts["/host/var/lib/kubelet/device-plugins"] == "/var/lib/kubelet/device-plugins"


def test_configuration_files_are_mounted_only_where_a_kubelet_may_refuse_configz():
    def has_file(*values, version):
        return "/host/etc/default/kubelet" in host_mounts(render("--values", CHART / "platforms/gke.yaml", *sets(*values), version=version))

    assert [has_file(version=version) for version in ("1.29.0", "1.35.0", "1.36.0")] == [True, True, False]
    assert has_file("kubelet.configFrom=file", version="1.36.0") and not has_file("kubelet.allowNodesProxy=true", version="1.29.0")


def test_an_selinux_type_needs_no_openshift():
    objects = render(*sets("host.seLinuxType=spc_t"))
    release = objects["DaemonSet", "nodeledger-release"]["spec"]["template"]["spec"]["containers"]
    for each in pod_of(objects)["initContainers"] + pod_of(objects)["containers"] + release:
        assert each["securityContext"]["seLinuxOptions"] == {"type": "spc_t"}
    assert "SecurityContextConstraints" not in {kind for kind, _ in objects}


def test_a_server_that_rations_system_priorities_as_gke_does_admits_every_pod(tmp_path):
    require("etcd", "kube-apiserver", "kubectl")
    scope = {"scopeName": "PriorityClass", "operator": "In", "values": ["system-node-critical", "system-cluster-critical"]}
    limits = {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "ResourceQuotaConfiguration", "limitedResources": [{"resource": "pods", "matchScopes": [scope]}]}
    plugins = [{"name": "ResourceQuota", "configuration": limits}]
    (tmp_path / "admission.yaml").write_text(json.dumps({"apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration", "plugins": plugins}))
    with ControlPlane(tmp_path) as plane:
        plane.add_namespace("nodeledger")
        objects = render(version="1.34.3-gke.1000")
        specs = [item["spec"]["template"]["spec"] | {"serviceAccountName": "default"} for item in objects.values() if "template" in item.get("spec", {})]

        def answers():
            replies = [plane.request("POST", "/api/v1/namespaces/nodeledger/pods?dryRun=All", manifest("v1", "Pod", "p", spec=spec)) for spec in specs]
            return {"created" if status == 201 else reply["message"].split(":")[0] for status, reply in replies}

        # The release's quota is gone when the uninstall's pods start.
        for name in ("nodeledger-priority", "nodeledger-withdraw"):
            eventually(answers, {"insufficient quota to match these scopes"})
            quota = plane.create(objects["ResourceQuota", name])
            plane.patch(path_of(quota) + "/status", {"status": {"hard": quota["spec"]["hard"], "used": {"pods": "0"}}})
            eventually(answers, {"created"})
            plane.delete(quota)
        assert len(specs) == 4 and "ResourceQuota" not in {kind for kind, _ in render()}


@pytest.mark.parametrize(
    "values, said",
    [
        (["bpf.enable=true"], "enable"),
        (["agent.port=http"], "port"),
        (["kubelet.hide={../..}"], "hide"),
        (["enforcement.cpu=true", "aggregator.enabled=false"], "needs the aggregator"),
        (["metrics.auth=false", "metrics.tlsSecret=a"], "needs metrics.auth"),
        (["kubelet.configFrom=file", "kubelet.checkpoints=false"], "needs the kubelet's folder"),
    ],
)
def test_bad_values_are_refused_by_name(values, said):
    result = helm("template", CHART, "--kube-version=1.34.3", *sets(*values), check=False)
    assert result.returncode != 0 and said in result.stderr


def test_the_monitoring_files_arrive_whole():
    objects = render(*EVERYTHING)
    assert objects["PrometheusRule", "nodeledger"]["spec"] == load("deploy/monitoring/alerts.yaml")[0]
    assert objects["ConfigMap", "nodeledger-dashboard"]["data"]["nodeledger.json"] == (TOP / "deploy/monitoring/dashboard.json").read_text()


def test_the_chart_has_the_binarys_version():
    assert binary.run("--version").stdout.split()[1] == load("deploy/chart/Chart.yaml")[0]["appVersion"]


@pytest.mark.parametrize("is_anothers", [True, False])
def test_the_topology_crd_is_installed_only_if_missing_and_never_removed(api, is_anothers):
    if is_anothers:
        api.create(TOPOLOGY_CRD)
    helm("install", "nodeledger", CHART, kubeconfig=api.kubeconfig)
    stored = manifest("topology.node.k8s.io/v1alpha2", "NodeResourceTopology", "node", zones=[])
    eventually(lambda: api.request("POST", collection_of(stored), stored)[0], 201)
    helm("upgrade", "nodeledger", CHART, kubeconfig=api.kubeconfig)
    assert ("name: noderesourcetopologies.topology" in helm("get", "manifest", "nodeledger", kubeconfig=api.kubeconfig).stdout) != is_anothers
    helm("upgrade", "nodeledger", CHART, *sets("crds.topology=false"), kubeconfig=api.kubeconfig)
    helm("uninstall", "nodeledger", "--no-hooks", kubeconfig=api.kubeconfig)
    assert api.get(path_of(stored)) and "deletionTimestamp" not in api.get(path_of(TOPOLOGY_CRD))["metadata"]
    api.delete(TOPOLOGY_CRD)
