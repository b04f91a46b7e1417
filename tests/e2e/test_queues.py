"""Kueue, Volcano, OpenShift and Capsule, on files."""

import json
import random

import pytest
import yaml

from harness import TOP, amount, binary, says
from harness.objects import ENFORCE, manifest, namespace, placed, resource_quota
from harness.queues import (
    CAPSULE_TENANT, KUEUE, UPSTREAM, VOLCANO_QUEUE, admitted, asking, capsule_tenant, cluster_queue, cluster_resource_quota, cohort, cpus, global_quota, in_group,
    local_queue, pod_group, rendered, volcano_queue,
)

GPU = "nvidia.com/gpu"
TREE = "--volcano-queues=tree"
FITS, REFUSED, CANNOT_TELL = 0, 1, 2


@pytest.fixture
def ledger(node):
    def compute(*objects):
        node.objects = [each for each in objects if not isinstance(each, str)]
        dump = node.dump(*(each for each in objects if isinstance(each, str)))
        return {quota["id"]: quota for quota in dump["quotas"]} | {"findings": sorted((each["code"], each["subject"]) for each in dump["findings"])}

    return compute


@pytest.fixture
def fit(tmp_path):
    def judge(workload, *objects):
        (tmp_path / "workload.yaml").write_text(yaml.safe_dump(workload))
        (tmp_path / "objects.yaml").write_text(yaml.safe_dump_all(each for each in objects if not isinstance(each, str)))
        flags = [each for each in objects if isinstance(each, str)]
        result = binary.run("fit", "--from", TOP / "examples/two-zones.tar.gz", "--objects", tmp_path / "objects.yaml", "-f", tmp_path / "workload.yaml", *flags)
        return result.returncode, result.stdout + result.stderr

    return judge


@pytest.fixture
def check():
    def findings(*objects):
        result = binary.run("check", "--objects", "-", input=yaml.safe_dump_all(objects))
        return result.stdout + result.stderr

    return findings


def figures(quota, key, *names):
    return tuple(quota["resources"][key][name] for name in names or ("allocatable", "used", "available"))


def job(pods, cpu, queue="main", **spec):
    template = {"spec": asking("", "", cpu=cpu)["spec"] | {"restartPolicy": "Never"} | spec}
    return manifest("batch/v1", "Job", "train", "ml", {f"{KUEUE}/queue-name": queue}, spec={"parallelism": pods, "template": template})


def annotated(item, annotations):
    return item | {"metadata": item["metadata"] | {"annotations": annotations}}


@pytest.mark.parametrize("objects, right", [
    ([cohort("c", cpus(10)), cluster_queue("a", cpus(10), "c", 1), cluster_queue("b", cpus(10, lends=9), "c", "500m")], {"a": ("29", "28"), "b": ("30", "28500m")}),
    ([cohort("c", cpus(10)), cluster_queue("a", cpus(10), "c", 20), cluster_queue("b", cpus(10, borrows=2), "c", 10), cluster_queue("d", cpus(10, lends=5), "c", 6)],
     {"a": ("35", "4"), "b": ("12", "2"), "d": ("40", "4")}),
    ([cohort("l", cpus(10), "root"), cohort("r", cpus(10), "root"), cluster_queue("a", cpus(10), "l", 10), cluster_queue("b", cpus(10, lends=0), "r", 5)],
     {"a": ("30", "20"), "b": ("40", "25")}),
    ([cluster_queue("a", cpus(9), "c"), cluster_queue("b", cpus(12, lends=1), "c")], {"a": ("10", "10"), "b": ("21", "21")}),
])
def test_kueue_borrows_and_lends(ledger, objects, right):
    quotas = ledger(*objects)
    assert {name: figures(quotas["ClusterQueue/" + name], "cpu@f", "allocatable", "available") for name in right} == right
    assert quotas["findings"] == []


def kueue_objects(tree):
    for each in tree:
        flavors = cpus(each["nominal"], each.get("borrowingLimit"), each.get("lendingLimit")) if "nominal" in each else None
        yield cohort(each["name"], flavors, each.get("parent")) if each["kind"] == "Cohort" else cluster_queue(each["name"], flavors, each.get("parent"), each.get("used"))


@pytest.mark.skipif(not UPSTREAM, reason="UPSTREAM_QUEUES is not set")
def test_kueues_own_test_values(ledger):
    cases = [json.loads(line) for line in (UPSTREAM / "kueue-available.jsonl").read_text().splitlines()]
    assert len(cases) == 7
    for case in cases:
        quotas = ledger(*kueue_objects(case["quotas"]))
        for each in case["quotas"]:
            ours = quotas[f"{each['kind']}/{each['name']}"]["resources"]["cpu@f"]
            names = [name for name in ("capacity", "allocatable", "available") if name in each]
            assert [ours[name] and amount(ours[name]) for name in names] == [each[name] for name in names], (case["case"], each["name"])


class KueueNode:
    """Kueue's own bookkeeping: a node keeps what it does not lend, and passes the rest of its quota and use up."""

    def __init__(self, dice, name, parent, depth):
        self.parent, self.children = parent, []
        self.spec = {"name": name, "kind": "Cohort" if depth else "ClusterQueue", "parent": parent and parent.spec["name"], "nominal": dice.randrange(12)}
        if parent and dice.random() < 0.4:
            self.spec["borrowingLimit"] = dice.randrange(10)
        if parent and dice.random() < 0.5:
            self.spec["lendingLimit"] = dice.randint(0, 30 if depth else self.spec["nominal"])
        if depth:
            self.children = [KueueNode(dice, f"{name}-{i}", self, dice.randrange(depth)) for i in range(dice.randint(1, 3))]
        else:
            self.spec["used"] = dice.choice([0, dice.randrange(6), dice.randrange(25)])
        self.subtree = self.spec["nominal"] + sum(child.subtree - child.kept for child in self.children)
        self.kept = max(0, self.subtree - self.spec.get("lendingLimit", self.subtree))
        self.used = self.spec.get("used", 0) + sum(max(0, child.used - child.kept) for child in self.children)

    def available(self, with_use):
        used = self.used * with_use
        if not self.parent:
            return self.subtree - used
        from_parent = self.parent.available(with_use)
        if "borrowingLimit" in self.spec:
            from_parent = min(from_parent, self.subtree - self.kept - max(0, used - self.kept) + self.spec["borrowingLimit"])
        return max(0, self.kept - used) + from_parent

    def all(self):
        return [self] + [each for child in self.children for each in child.all()]


def test_random_cohorts_agree_with_a_plain_model_of_kueue(ledger):
    dice = random.Random(1)
    nodes = [each for number in range(400) for each in KueueNode(dice, f"t{number}", None, dice.randrange(4)).all()]
    quotas = ledger(*kueue_objects(each.spec for each in nodes))
    for each in nodes:
        if not each.children:
            ours = figures(quotas["ClusterQueue/" + each.spec["name"]], "cpu@f", "allocatable", "available")
            assert ours == (str(each.available(False)), str(max(0, each.available(True)))), each.spec


def test_the_older_version_of_kueue_names_its_cohort_otherwise(ledger):
    older = cluster_queue("b", cpus(2), cohort="c") | {"apiVersion": f"{KUEUE}/v1beta1"}
    assert figures(ledger(cluster_queue("a", cpus(1), "c"), older)["ClusterQueue/a"], "cpu@f") == ("3", "0", "3")


def test_a_local_queue_has_its_own_reservation_and_the_room_of_its_cluster_queue(ledger):
    flavors = {"spot": {"cpu": 4}, "fixed": {"cpu": 2}}
    quotas = ledger(cluster_queue("a", flavors, reserved={"spot": {"cpu": 3}}), local_queue("ml", "main", "a", {"spot": {"cpu": 1}}))
    assert figures(quotas["ClusterQueue/a"], "cpu@spot") == ("4", "3", "1")
    assert figures(quotas["LocalQueue/ml/main"], "cpu@spot", "used", "available", "boundBy") == ("1", "1", "ClusterQueue/a")
    assert figures(quotas["LocalQueue/ml/main"], "cpu@fixed") == ("2", "0", "2")


@pytest.mark.parametrize("faulty, finding", [
    ([cohort("x", parent="z"), cohort("z", parent="x"), cluster_queue("bad", cpus(1), "x")], ("parent-cycle", "Cohort/x")),
    ([cluster_queue("bad", cpus(1), "x"), cluster_queue("worse", cpus("lots"), "x")], ("invalid-object", "ClusterQueue/worse")),
    ([cluster_queue("bad", cpus(1), "x"), cluster_queue("new", cpus(1), "x") | {"apiVersion": f"{KUEUE}/v7"}], ("invalid-object", "ClusterQueue/new")),
    ([], ("missing-parent", "LocalQueue/ml/bad")),
])
def test_a_fault_in_kueue_spoils_its_own_tree_alone(ledger, fit, faulty, finding):
    objects = [*faulty, local_queue("ml", "bad", "bad"), cluster_queue("good", cpus(1)), local_queue("ml", "main", "good")]
    quotas = ledger(*objects)
    assert finding in quotas["findings"] and quotas["LocalQueue/ml/bad"]["resources"] == {}
    assert figures(quotas["ClusterQueue/good"], "cpu@f") == ("1", "0", "1")
    says(fit(job(1, "10m"), *objects), FITS)
    assert fit(job(1, "10m", "bad"), *objects)[0] != FITS


@pytest.mark.parametrize("queue, cause", [
    (cluster_queue("a", cpus(1, borrows=1)), "borrowingLimit: needs a cohort"),
    (cluster_queue("a", cpus(1, lends=2), "c"), "lendingLimit: is above the nominalQuota"),
    (cluster_queue("a", cpus(-1)), "nominalQuota"),
    (cluster_queue("a", {"x": {"cpu": 1, "memory": 1}, "z": {"cpu": 1}}), "must list the coveredResources"),
    (cluster_queue("a", cpus(1), cohort="c"), "in this version the field is called cohortName"),
    (volcano_queue("a", guarantee={"cpu": 2}, deserved={"cpu": 1}), "guarantee 2 is above deserved 1"),
    (volcano_queue("a", deserved={"cpu": 2}, capability={"cpu": 1}), "deserved 2 is above capability 1"),
    (volcano_queue("a", "gone"), "there is no Queue gone"),
    (volcano_queue("a", weight=0), "weight"),
    (cluster_resource_quota("a", {"pods": 1}), "must restrict the namespaces"),
    (cluster_resource_quota("a", {"services": 1}, {"team": "a"}, scopes=["BestEffort"]), "services"),
    (capsule_tenant("a", {"pods": 1}, [], scope="World"), "must be Tenant or Namespace"),
])
def test_check_refuses_what_the_webhook_does(check, queue, cause):
    assert cause in check(queue)


def test_check_holds_volcanos_children_against_their_parent_but_not_against_the_root(check):
    children = [volcano_queue(name, "top", {"cpu": 4}, capability={"cpu": 9}) for name in "ab"]
    said = check(volcano_queue("top", None, {"cpu": 6}, capability={"cpu": 8}), *children)
    assert "children-min-exceeds-parent" in said and "exceeds-ancestor" in said
    assert "error" not in check(volcano_queue("root", None, {"cpu": 1}), *(volcano_queue(name, "root", {"cpu": 4}) for name in "ab")).replace("0 errors", "")


@pytest.mark.parametrize("item, subject", [
    (cluster_queue("a", cpus(1)), "ClusterQueue/a"),
    (volcano_queue("a"), VOLCANO_QUEUE + "a"),
    (cluster_resource_quota("a", {"cpu": 1}, {"team": "a"}), "ClusterResourceQuota/a"),
    (capsule_tenant("a", {"cpu": 1}, []), CAPSULE_TENANT + "a"),
    (global_quota("a", {"cpu": 1}, {"team": "a"}), "GlobalResourceQuota/a"),
])
def test_an_opt_in_is_a_finding(ledger, item, subject):
    assert ledger(annotated(item, {ENFORCE: "cpu"}))["findings"] == [("invalid-opt-in", subject)]


def test_quota_that_is_reserved_for_long_without_a_running_pod_is_a_finding(ledger):
    def since(time):
        queue = local_queue("ml", "main", "a", 2)
        return cluster_queue("a", cpus(4), reserved=2), queue | {"metadata": queue["metadata"] | {"creationTimestamp": time}}

    assert ledger(*since("2020-01-01T00:00:00Z"))["findings"] == [("reserved-unused", "LocalQueue/ml/main")]
    assert ledger(*since("2200-01-01T00:00:00Z"))["findings"] == []
    assert ledger(*since("2020-01-01T00:00:00Z"), placed(asking("p", "ml", admitted("main"), cpu=2)))["findings"] == []


def test_a_job_waits_until_all_its_pods_have_quota(fit):
    queues = cluster_queue("a", cpus(1), reserved="700m"), local_queue("ml", "main", "a")
    says(fit(job(3, "100m"), *queues), FITS)
    says(fit(job(4, "100m"), *queues), REFUSED, "would wait in its queue", "400m of cpu for its pods together", "cpu@f has 300m available")
    says(fit(job(4, "100m"), *queues, "-ojson"), REFUSED, '"refusedBy": "queue"')
    says(fit(job(11, "100m"), *queues), REFUSED, "never more than 1")
    says(fit(job(1, "100m", "other"), *queues), REFUSED, "LocalQueue/ml/other, which does not exist")
    says(fit(asking("plain", "ml", cpu="10m"), cluster_queue("a", cpus(0)), queues[1]), FITS)


@pytest.mark.parametrize("spec, code, phrase", [
    ({"stopPolicy": "Hold"}, REFUSED, "its stopPolicy is Hold"),
    ({"namespaceSelector": None}, REFUSED, "leaves out ml"),
    ({"namespaceSelector": {"matchLabels": {"team": "web"}}}, REFUSED, "leaves out ml"),
    ({"namespaceSelector": {"matchLabels": {"team": "ml"}}}, FITS, "fits"),
    ({"admissionChecksStrategy": {"admissionChecks": [{"name": "provision"}]}}, CANNOT_TELL, "admission checks"),
    ({"resourceGroups": []}, REFUSED, "has no quota for it"),
])
def test_a_cluster_queue_has_more_rules_than_its_quota(fit, spec, code, phrase):
    says(fit(job(1, "10m"), namespace("ml", labels={"team": "ml"}), cluster_queue("a", cpus(1), **spec), local_queue("ml", "main", "a")), code, phrase)


def test_a_job_takes_one_flavor_and_with_it_the_flavors_nodes(fit):
    queues = cluster_queue("a", {"near": {"cpu": "100m"}, "far": {"cpu": "200m"}}), local_queue("ml", "main", "a")
    far = manifest(f"{KUEUE}/v1beta2", "ResourceFlavor", "far", spec={"nodeLabels": {"pool": "far"}})
    near = manifest("v1", "Node", "node-1", None, {"pool": "near"}, status={"allocatable": {"cpu": "64", "memory": "64Gi", "pods": "110"}})
    says(fit(job(1, "100m"), *queues, far, near), FITS)
    says(fit(job(2, "100m"), *queues, far, near), REFUSED, "nodeSelector")
    says(fit(job(3, "100m"), *queues), REFUSED, "cpu@near has 100m", "cpu@far has 200m")


def in_queue(queue, **requests):
    return pod_group("ml", queue, queue), placed(asking(queue, "ml", None, in_group(queue), **requests))


def for_volcano(queue, cpu):
    item = asking("new", "ml", None, {"scheduling.volcano.sh/queue-name": queue}, cpu=cpu)
    return item | {"spec": item["spec"] | {"schedulerName": "volcano"}}


def test_volcanos_guarantees_come_out_of_the_cluster(ledger):
    big = manifest("v1", "Node", "big", status={"allocatable": {GPU: "30"}})
    quotas = ledger(big, volcano_queue("a", None, {GPU: 5}), volcano_queue("b"), volcano_queue("c", capability={GPU: 10, "cpu": 0}))
    assert [figures(quotas[VOLCANO_QUEUE + name], GPU, "allocatable") for name in "abc"] == [("30",), ("25",), ("10",)]
    assert "cpu" not in quotas[VOLCANO_QUEUE + "c"]["resources"]


def test_volcanos_parent_binds_in_a_tree_and_not_when_flat(ledger):
    objects = volcano_queue("top", capability={"cpu": 4}), *(volcano_queue(name, "top", capability={"cpu": 4}) for name in "abc"), *in_queue("a", cpu=2), *in_queue("b", cpu=2)
    for flags in ([], [TREE]):
        assert figures(ledger(*objects, *flags)[VOLCANO_QUEUE + "c"], "cpu", "available", "boundBy") == ("0", VOLCANO_QUEUE + "top")
    big = manifest("v1", "Node", "big", status={"allocatable": {"cpu": "100"}})
    assert figures(ledger(*objects, big, "--volcano-queues=flat")[VOLCANO_QUEUE + "c"], "cpu") == ("4", "0", "4")


def test_volcano_keeps_guarantees_that_exceed_the_parent(ledger):
    quotas = ledger(volcano_queue("top", None, {"cpu": 6}, capability={"cpu": 6}), *(volcano_queue(name, "top", {"cpu": 4}) for name in "ab"), TREE)
    assert [figures(quotas[VOLCANO_QUEUE + name], "cpu", "allocatable") for name in "ab"] == [("4",), ("4",)]


def test_where_volcano_allows_more_than_is_available_fit_cannot_tell(ledger, fit):
    objects = [volcano_queue("top", None, {"cpu": 4}, capability={"cpu": 10}), volcano_queue("a", "top", {"cpu": 4}), volcano_queue("b", "top"), volcano_queue("c", "top"),
               *in_queue("b", cpu=3), *in_queue("c", cpu=3), TREE, manifest("v1", "Node", "big", status={"allocatable": {"cpu": "100"}})]
    assert figures(ledger(*objects)[VOLCANO_QUEUE + "b"], "cpu") == ("6", "3", "0")
    says(fit(for_volcano("b", "10m"), *objects), CANNOT_TELL, "it may wait")


def test_without_the_setting_fit_says_only_what_holds_under_both_of_volcanos_plugins(fit):
    objects = volcano_queue("top", capability={"cpu": "100m"}), volcano_queue("a", "top", capability={"cpu": "200m"})
    says(fit(for_volcano("a", "50m"), *objects), FITS)
    says(fit(for_volcano("a", "150m"), *objects), CANNOT_TELL, "--volcano-queues")
    says(fit(for_volcano("a", "150m"), *objects, TREE), REFUSED, "would wait", f"under {VOLCANO_QUEUE}top")
    says(fit(for_volcano("a", "150m"), *objects, "--volcano-queues=flat"), FITS)
    says(fit(for_volcano("a", "250m"), *objects), REFUSED, "would wait")


def test_volcano_charges_only_placed_pods_that_stay_and_goes_by_the_pod_group(ledger):
    group, running = in_queue("a", cpu=1)
    waiting = asking("waiting", "ml", None, in_group("a"), cpu=2)
    leaving = placed(asking("leaving", "ml", None, in_group("a"), cpu=4))
    leaving["metadata"] |= {"deletionTimestamp": "2200-01-01T00:00:00Z", "deletionGracePeriodSeconds": 30}
    running["metadata"]["labels"] = {"volcano.sh/queue-name": "b"}
    quotas = ledger(volcano_queue("a", capability={"cpu": 8}), volcano_queue("b", capability={"cpu": 8}), group, running, waiting, leaving)
    assert [figures(quotas[VOLCANO_QUEUE + name], "cpu", "used") for name in ("a", "ml/a", "b")] == [("1",), ("1",), ("0",)]


def test_a_cycle_in_volcano_spoils_its_own_tree_alone(ledger):
    quotas = ledger(volcano_queue("x", "y", capability={"cpu": 1}), volcano_queue("y", "x"), volcano_queue("good", capability={"cpu": 1}))
    assert ("parent-cycle", VOLCANO_QUEUE + "x") in quotas["findings"] and quotas[VOLCANO_QUEUE + "x"]["resources"] == {}
    assert figures(quotas[VOLCANO_QUEUE + "good"], "cpu") == ("1", "0", "1")


@pytest.mark.parametrize("used, members, right", [({"a": 10}, "a", ("10", "0")), ({"a": 10}, "", ("0", "10")), ({"a": 10, "b": 10, "c": 15}, "ac", ("25", "0"))])
def test_openshift_sums_the_namespaces_that_match_now(ledger, used, members, right):
    spaces = [namespace(name, labels={"team": "shop" if name in members else "other"}) for name in used]
    pods = [placed(asking(f"p{i}", name)) for name, count in used.items() for i in range(count)]
    quota = cluster_resource_quota("shop", {"pods": 10}, {"team": "shop"}, used={name: {"pods": count} for name, count in used.items()})
    assert figures(ledger(quota, *spaces, *pods)["ClusterResourceQuota/shop"], "pods", "used", "available") == right


def test_openshift_needs_both_halves_of_the_selector_and_goes_by_scopes(fit):
    selector = {"team": "shop"}, {"openshift.io/requester": "ann"}
    quota = cluster_resource_quota("shop", {"requests.cpu": "10m"}, *selector)
    member = namespace("web", labels=selector[0], annotations=selector[1])
    new = asking("new", "web", cpu="20m")
    says(fit(new, quota, member), REFUSED, "ClusterResourceQuota/")
    says(fit(asking("bare", "web"), quota, member), REFUSED, "every container must set")
    says(fit(new, quota, namespace("web", labels=selector[0])), FITS)
    says(fit(new, cluster_resource_quota("shop", {"requests.cpu": "10m"}, *selector, scopes=["Terminating"]), member), FITS)
    says(fit(new, quota), CANNOT_TELL, "ClusterResourceQuota/shop may select the Namespace web")


@pytest.mark.parametrize("has_tenant", [True, False])
@pytest.mark.parametrize("key, whole, own, others, remainder, available", [("requests.cpu", "10", 2, 4, "6", "4"), ("requests.memory", "4", 5, 0, "5", "0")])
def test_capsules_rendered_remainders_are_not_budgets(ledger, has_tenant, key, whole, own, others, remainder, available):
    totals = {"whole_hard": {key: whole}, "whole_used": {key: str(own + others)}}
    objects = [rendered("web", "shop", {key: remainder}, {key: own}, **totals), placed(asking("p", "web", **{key[9:]: own}))]
    if has_tenant:
        objects += [capsule_tenant("shop", {key: whole}, ["web", "db"]), placed(asking("p", "db", **{key[9:]: others}))]
    quotas = ledger(*objects)
    assert figures(quotas[CAPSULE_TENANT + "shop"], key) == (whole, str(own + others), available)
    assert figures(quotas[CAPSULE_TENANT + "web/shop"], key) == (whole, str(own), available)
    assert not any(name.startswith("ResourceQuota/") for name in quotas)


def test_capsules_true_budgets_stay_quotas_of_their_own(ledger):
    pool = resource_quota("web", "capsule-pool-shop", {"limits.cpu": 2})
    pool["metadata"]["labels"] = {"projectcapsule.dev/pool": "shop"}
    quotas = ledger(capsule_tenant("shop", {"pods": 3}, ["web"], scope="Namespace"), rendered("web", "shop", {"pods": 3}), pool)
    assert figures(quotas["ResourceQuota/web/capsule-shop-0"], "pods", "capacity") == ("3",)
    assert figures(quotas["ResourceQuota/web/capsule-pool-shop"], "limits.cpu", "capacity") == ("2",)


def test_a_global_resource_quota_takes_any_of_its_selectors(ledger):
    copy = resource_quota("web", "capsule-global-quota-1a2b", {"requests.cpu": 6})
    copy["metadata"]["labels"] = {"projectcapsule.dev/global-resource-quota": "shop"}
    spaces = [namespace(name, labels={"app": name}) for name in ("web", "db", "other")]
    pods = [placed(asking("p", name, cpu=cpu)) for name, cpu in (("web", 2), ("db", 4), ("other", 1))]
    quotas = ledger(global_quota("shop", {"requests.cpu": 10}, {"app": "web"}, {"app": "db"}), copy, *spaces, *pods)
    assert figures(quotas["GlobalResourceQuota/shop"], "requests.cpu") == ("10", "6", "4")
    assert sorted(quotas) == ["GlobalResourceQuota/db/shop", "GlobalResourceQuota/shop", "GlobalResourceQuota/web/shop", "findings"]


def test_a_quota_that_is_not_modelled_makes_fit_unsure_of_the_pods_under_it(fit):
    hnc = manifest("hnc.x-k8s.io/v1alpha2", "HierarchicalResourceQuota", "all", "org", spec={"hard": {"pods": 1}})
    spaces = namespace("team", labels={"org.tree.hnc.x-k8s.io/depth": "1"}), namespace("apart")
    says(fit(asking("p", "team", cpu="10m"), hnc, *spaces), CANNOT_TELL, "HierarchicalResourceQuota/org/all")
    says(fit(asking("p", "apart", cpu="10m"), hnc, *spaces), FITS)
    kai = manifest("scheduling.run.ai/v2", "Queue", "gpus", spec={"resources": {}})
    says(fit(asking("p", "team", {"kai.scheduler/queue": "gpus"}, cpu="10m"), kai), CANNOT_TELL, "Queue.scheduling.run.ai/gpus")
    says(fit(asking("p", "team", cpu="10m"), kai), FITS)
