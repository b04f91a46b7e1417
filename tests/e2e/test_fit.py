"""`fit` on the made-up node, and on admissions recorded from a real kubelet."""

import json

import pytest
import yaml

from harness import GI, TOP, binary, codes, eventually, says, throughout
from harness.agreement import replay
from harness.host import write, write_cgroup
from harness.objects import container, elastic_quota, manifest, member, pod, resource_quota

NIC = "example.com/nic"
RECORDED = sorted((TOP / "tests/data/admissions").glob("*.json"))
ALLOCATABLE = {"cpu": "7", "memory": "16Gi", "pods": "110", NIC: "3"}


def app(cpu, memory="1Gi", name="main", **more):
    return container(name, cpu=cpu, memory=memory, **more)


@pytest.fixture
def fit(node):
    """Gives the exit code and the text."""
    node.objects.append(manifest("v1", "Node", node.name, status={"allocatable": ALLOCATABLE}))

    def ask(*items, text=None):
        result = binary.run("fit", "-f", "-", *node.one_shot_flags(), input=text or yaml.safe_dump_all(items))
        return result.returncode, result.stdout + result.stderr

    return ask


@pytest.mark.parametrize("case", RECORDED, ids=[case.stem for case in RECORDED])
def test_a_real_kubelets_verdict_is_replayed(case):
    fit, differences = replay(case)
    assert fit["verdict"] != "unknown" and differences == []


def test_it_names_the_zone_and_the_cpus(fit):
    says(fit(pod("a", app("4"))), 0, "Pod/default/a fits", "CPU 4-7 in zone 1, 1Gi of memory in zone 1")
    says(fit(pod("a", app("1"))), 0, "CPU 1 in zone 0")


def test_it_names_what_falls_short_where_and_who_holds_it(node, fit):
    node.admit(pod("other", app("2")), main={"cpus": [4, 5]})
    says(fit(pod("a", app("4"))), 1, "needs 4 cpu, 1Gi memory in one zone", "zone 0 has 3 cpu free", "zone 1 has 2 cpu free; held by default/other (2)")


def test_an_init_container_ties_its_pod_to_a_zone_that_is_too_small(node, fit):
    tied = pod("a", app("4"), initContainers=[app("1", name="setup")])
    says(fit(tied), 1, "zone 1 is ruled out: its init container was given CPU 1")
    node.configure(topologyManagerPolicy="single-numa-node", topologyManagerScope="pod")
    says(fit(tied), 0)


def test_a_sidecar_adds_to_its_pod(node, fit):
    node.configure(topologyManagerPolicy="single-numa-node", topologyManagerScope="pod")
    says(fit(pod("a", app("4"), initContainers=[app("1", name="proxy", sidecar=True)])), 1, "the pod needs 5 cpu")


@pytest.mark.parametrize("policy, code", [("single-numa-node", 1), ("restricted", 1), ("best-effort", 0), ("none", 0)])
def test_cpus_from_two_zones_with_memory_from_one(node, fit, policy, code):
    node.configure(topologyManagerPolicy=policy)
    says(fit(pod("a", app("5"))), code)


def test_restricted_takes_two_zones_when_everything_needs_two(node, fit):
    node.configure(topologyManagerPolicy="restricted")
    says(fit(pod("a", app("5", "9Gi"))), 0, "memory in zone 0-1")


def test_a_zone_with_pinned_memory_joins_no_group(node, fit):
    node.configure(topologyManagerPolicy="none")
    node.admit(pod("other", app("100m")), main={"memory": [("memory", GI, [0])]})
    says(fit(pod("a", app("100m", "9Gi"))), 1, "needs 9Gi memory", "same group of zones", "zone 0 is ruled out: it has pinned memory of its own")


def test_full_pcpus_only(node, fit):
    node.configure(topologyManagerPolicy="none", cpuManagerPolicyOptions={"full-pcpus-only": "true"})
    says(fit(pod("a", app("3"))), 1, "multiples of 2")
    says(fit(pod("a", app("2"))), 0, "CPU 2-3")


def test_a_device_draws_its_container_to_its_zone(node, fit):
    node.allocatable["devices"] = [(NIC, "d0", [1])]
    says(fit(pod("a", app("1", **{NIC: 1}))), 0, "CPU 4 in zone 1", f"1 {NIC} in zone 1")
    says(fit(pod("a", container(**{NIC: 2}))), 1, f"zone 1 has 1 {NIC} free")


def test_the_nodes_total_counts_shared_pods(node, fit):
    node.admit(pod("other", container(cpu="6")), main={})
    says(fit(pod("a", app("2"))), 1, "the node as a whole has 1 left of 7; held by default/other (6)")


def test_quotas_count_with_overhead_and_ancestors(node, fit):
    node.objects += [
        manifest("node.k8s.io/v1", "RuntimeClass", "kata", overhead={"podFixed": {"cpu": "250m"}}),
        elastic_quota("top", {"cpu": "1"}),
        elastic_quota("sub", {"cpu": "2"}, parent="top"),
        resource_quota("strict", "q", {"limits.memory": "9Gi"}),
    ]
    says(fit(pod("a", app("1"), labels=member("sub"))), 0)
    says(fit(pod("a", app("1"), labels=member("sub"), runtimeClassName="kata")), 1, "charged 1250m", "under ElasticQuota/default/top")
    says(fit(pod("a", namespace="strict")), 1, "every container must set")


def test_it_cannot_tell_with_claims_or_options_or_without_a_kubelet(node, fit):
    says(fit(pod("a", resourceClaims=[{"name": "gpu"}])), 2, "resource claims")
    node.configure(cpuManagerPolicyOptions={"align-by-die": "true"})
    says(fit(pod("a", app("1"))), 2, "align-by-die is not modelled")
    says(fit(pod("a", app("500m"))), 0)
    assert binary.run("fit", "-f", "-", *node.flags, input=json.dumps(pod("a"))).returncode == 2


def test_templates_are_judged_one_by_one(fit):
    def workload(version, kind, cpu):
        return manifest(version, kind, "w", spec={"template": {"spec": pod("", app(cpu))["spec"]}})

    says(fit(workload("apps/v1", "Deployment", "1"), workload("batch/v1", "Job", "5")), 1, "Deployment/default/w fits", "Job/default/w does not fit")


CLEAN = "apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: default}\nspec:\n  containers:\n  - name: main\n    resources:\n      limits: {cpu: 500m, memory: 1Gi}\n"


@pytest.mark.parametrize(
    "text",
    [
        "# a note\n---\n---\n" + CLEAN + "---\n# nothing\n",
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "# a note\r" + CLEAN.replace("\n", "\r"),
        CLEAN.replace("500m", "0.5").replace("1Gi", "1073741824").replace(", namespace: default", ""),
        CLEAN.replace("limits: ", "limits: &all ") + "      requests: *all\n",
        "apiVersion: v1\nkind: Service\nmetadata: {name: s}\nspec: {}\n---\n" + CLEAN,
        yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": [yaml.safe_load(CLEAN) | {"status": {"phase": "Failed"}}]}),
    ],
    ids=["comments", "bom and crlf", "cr", "bare numbers", "anchors", "other kinds", "list"],
)
def test_input_as_people_save_it_gives_the_same_answer(fit, text):
    (code, saved), (_, clean) = fit(text=text), fit(text=CLEAN)
    assert (code, saved.split("Files:")[0]) == (0, clean.split("Files:")[0])


@pytest.mark.parametrize(
    "text, phrase",
    [(CLEAN.replace("1Gi", "10GB"), "standard input: line 8: spec.containers[0].resources.limits.memory: \"10GB\" is not a quantity; did you mean 10Gi"),
     (CLEAN.replace("1Gi", "1ki"), "did you mean 1Ki?"), ("kind: Service", "has no Pod"), ("[" * 999, "deep")],
)
def test_bad_input_names_its_place_and_the_likely_intent(fit, text, phrase):
    says(fit(text=text), 2, phrase)


def test_the_agent_explains_refusals_as_events_at_a_limited_rate(api, space, live_node, start):
    api.patch(f"/api/v1/nodes/{live_node.name}/status", {"status": {"allocatable": ALLOCATABLE}})
    agent = start(*live_node.flags, "--kubeconfig", api.agent_kubeconfig)
    eventually(agent.is_ready)
    for number in range(8):
        api.start_pod(pod(f"p{number}", app("5"), namespace=space), live_node.name, phase="Failed", reason="TopologyAffinityError")

    def messages():
        return [event["message"] for event in api.get(f"/api/v1/namespaces/{space}/events")["items"]]

    eventually(lambda: len(messages()), 5)
    throughout(lambda: len(messages()), 5, 2)
    assert "TopologyAffinityError: container main needs 5 cpu, 1Gi memory in one zone" in messages()[0]


@pytest.fixture
def after_a_job(api, space, live_node):
    """A finished pod's CPUs are still in the checkpoint and, as before Kubernetes 1.34, in podresources."""
    api.patch(f"/api/v1/nodes/{live_node.name}/status", {"status": {"allocatable": ALLOCATABLE}})
    return live_node.admit(api.start_pod(pod("job", app("2"), namespace=space), live_node.name, phase="Succeeded"), main={"cpus": [4, 5]})


def fit_on(node, cpu, *flags):
    result = binary.run("fit", "-f", "-", *node.flags, *flags, input=json.dumps(pod("a", app(cpu))))
    return result.returncode, result.stdout


def test_without_phases_a_pod_that_may_have_finished_refuses_nothing(live_node, after_a_job):
    says(fit_on(live_node, "4"), 2, "cannot tell", "may have finished")
    says(fit_on(live_node, "5"), 1, "does not fit")
    zones = binary.run("zones", "--sample=0s", *live_node.flags)
    assert "job, or free if it has finished" in zones.stdout and "cannot tell whether" in zones.stderr
    assert codes(binary.dump(*live_node.flags)) == ["phase-unknown"]


def test_without_phases_a_pod_whose_container_runs_still_refuses(live_node, after_a_job):
    write_cgroup(live_node.add_cgroup(after_a_job) / ("c" * 64))
    says(fit_on(live_node, "4"), 1, "does not fit")


def test_commands_on_a_node_use_the_agents_kubeconfig(api, space, live_node, after_a_job, tmp_path):
    write(tmp_path / "config.yaml", "")
    write(tmp_path / "kubeconfig", api.agent_kubeconfig.read_text())
    flags = ["--config", tmp_path / "config.yaml", "--sample=0s"]
    assert binary.dump(*live_node.flags, *flags)["zones"][1]["resources"]["cpu"]["available"] == "4"
    code, text = fit_on(live_node, "4", *flags)
    assert code == 2 and "its quotas are unknown" in text and "held by" not in text
    assert "is Succeeded on" in binary.run("explain", f"{space}/job", *live_node.flags, *flags).stdout
