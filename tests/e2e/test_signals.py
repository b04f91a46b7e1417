"""The aggregator on a real API server, fed with NodeUsages that the tests write."""

import json
import operator
import re
import subprocess

import pytest

from harness import TOP, binary, eventually, throughout
from harness.api import OWN, load, path_of
from harness.kubectl import kubectl
from harness.objects import (
    ENFORCE, KOORDINATOR_CRD, TENANT_CRD, container, elastic_quota, manifest, pod, resource_quota, tenant,
)

QUICK = ["--report-interval=400ms", "--signal-hold=200ms"]


@pytest.fixture
def launch(api, start):
    return lambda *flags: start("aggregate", "--kubeconfig", api.aggregator_kubeconfig, *QUICK, *flags)


@pytest.fixture
def aggregator(launch):
    return launch()


def report(api, node, *readings, heartbeat=600, **spec):
    """`readings` are pairs of a pod and its figures."""
    pods = [{"uid": running["metadata"]["uid"], "memory": "1Mi"} | figures for running, figures in readings]
    usage = manifest("nodeledger.io/v1alpha1", "NodeUsage", node, spec={"heartbeatSeconds": heartbeat, "pods": pods} | spec)
    api.patch(path_of(usage), usage) if api.get(path_of(usage)) else api.create(usage)


def run(api, space, name, node=None, cpu="50m", **settings):
    return api.start_pod(pod(name, container(requests={"cpu": cpu}), namespace=space, **settings), node or space)


def summary(api, space, name, *fields):
    return lambda: tuple(api.usage(space, name)["summary"][field] for field in fields)


def test_kubectl_shows_use_beside_requests_and_each_transition_is_one_event(api, space, aggregator):
    a, b = run(api, space, "a"), run(api, space, "b")
    report(api, space, (a, {"cpu": "400m", "throttledPercent": 80}), (b, {"cpu": "600m"}))
    # Only now, or the wait for the first report could count as stale.
    quota = api.create(resource_quota(space, "team", {"requests.cpu": "500m"}))
    eventually(lambda: api.events(space, "team"), ["OverCeiling"])

    table = kubectl(api, "get", "quotausage", "-n", space).stdout
    *columns, age = table.split()[10:]
    assert columns == ["team", "cpu", "500m", "100m", "1", "200%", "Over", f"ResourceQuota/{space}/team"]
    assert re.fullmatch(r"\d+s", age)
    stored = api.get(f"{OWN}/namespaces/{space}/quotausages/team")
    assert stored["metadata"]["ownerReferences"][0]["uid"] == quota["metadata"]["uid"]
    status = stored["status"]
    assert status["resources"]["requests.cpu"]["available"] == "400m"
    assert [top["pod"] for top in status["topConsumers"]] == ["b", "a"]
    assert (status["throttling"], status["nodes"]) == ({"pods": 1, "worstPercent": 80}, {"fresh": 1, "stale": 0})

    report(api, space, (a, {"cpu": "10m"}), (b, {"cpu": "40m"}))
    eventually(lambda: api.events(space, "team"), ["OverCeiling", "WithinCeiling"])
    throughout(lambda: api.events(space, "team"), ["OverCeiling", "WithinCeiling"], 1)


def test_a_refused_event_counts_as_a_failure_and_costs_no_condition(api, space, start, proxy):
    proxy.intercept = lambda method, path: "/events" in path and (403, {"message": "no events here"})
    aggregator = start("aggregate", "--kubeconfig", proxy.kubeconfig, *QUICK)
    report(api, space, (run(api, space, "a"), {"cpu": "600m"}))
    api.create(resource_quota(space, "team", {"cpu": "500m"}))
    eventually(summary(api, space, "team", "state"), ("Over",))
    aggregator.logs("an Event about a quota was refused: no events here")
    eventually(lambda: aggregator.metrics()["quota_usage_failures_total"] > 0)


def test_an_event_that_is_delivered_late_is_no_write_of_a_quota_usage(api, space, start, proxy):
    def counted_and_sent():
        sent = [path for path, _ in proxy.writes if "/quotausages" in path]
        return aggregator.metrics()["quota_usage_writes_total"], len(sent)

    proxy.intercept = lambda method, path: "/events" in path and (503, {"message": "later"})
    aggregator = start("aggregate", "--kubeconfig", proxy.kubeconfig, *QUICK)
    report(api, space, (run(api, space, "a"), {"cpu": "600m"}))
    api.create(resource_quota(space, "team", {"cpu": "500m"}))
    eventually(summary(api, space, "team", "state"), ("Over",))
    eventually(lambda: aggregator.metrics()["quota_usage_failures_total"] > 0)
    proxy.intercept = lambda method, path: None
    eventually(lambda: api.events(space, "team"), ["OverCeiling"])
    throughout(lambda: operator.le(*counted_and_sent()), True, 1)


def test_the_crds_keep_and_explain_every_field(api, space, aggregator):
    api.create(resource_quota(space, "team", {"cpu": "1"}))
    report(api, space, (run(api, space, "a"), {"cpu": "1"}))
    eventually(lambda: api.usage(space, "team")["usage"]["pods"], 1)
    assert api.usage(space, "team")["runtime"]["memory"]["ceiling"] is None

    def undescribed(schema, path):
        schema = schema.get("items") or schema.get("additionalProperties") or schema
        for name, field in schema.get("properties", {}).items():
            yield from [] if "description" in field or path == "" else [f"{path}.{name}"]
            yield from undescribed(field, f"{path}.{name}")

    for file in ("nodeusages", "quotausages", "nodebudgets", "budgetrenewals", "usagetotals", "usagehistories"):
        assert list(undescribed(load(f"deploy/crds/{file}.yaml")[0]["spec"]["versions"][0]["schema"]["openAPIV3Schema"], "")) == []


def test_figures_are_rewritten_only_so_often_but_first_data_and_conditions_at_once(api, space, launch):
    launch("--report-interval=10m")
    api.create(resource_quota(space, "team", {"cpu": "1"}))
    used = summary(api, space, "team", "used", "state")
    eventually(used, ("0", "OK"))
    a = api.start_pod(pod("a", namespace=space), space, phase="Pending")
    report(api, space, (a, {"cpu": "100m"}))
    eventually(used, ("100m", "OK"))
    report(api, space, (a, {"cpu": "500m"}))
    throughout(used, ("100m", "OK"), 3)
    report(api, space, (a, {"cpu": "950m"}))
    eventually(used, ("950m", "Near"))


def test_a_parent_includes_its_subtree_but_names_only_its_own_namespaces_pods(api, aggregator):
    api.ensure(TENANT_CRD)
    parent, child = (api.add_namespace(name) for name in ("tenant-cust", "tenant-cust-dev"))
    api.add_namespace("tenant-root")
    api.ensure(tenant("tenant-root", "cust", {"cpu": "10", "memory": "10Gi"}), tenant(parent, "dev", {"cpu": "2"}))
    report(api, "shared", (run(api, parent, "own", "shared"), {"cpu": "1"}), (run(api, child, "secret", "shared"), {"cpu": "1500m"}))
    eventually(summary(api, parent, parent, "limit", "used"), ("10", "2500m"))
    assert "secret" not in json.dumps(api.usage(parent, parent))
    memory = eventually(lambda: api.usage(child, child)["runtime"]["memory"]["ceiling"] and api.usage(child, child)["runtime"]["memory"])
    assert (memory["ceiling"], memory["boundBy"]) == ("10Gi", "Tenant/tenant-cust/tenant-cust")
    assert api.get(f"{OWN}/namespaces/{child}/quotausages/{child}")["metadata"]["ownerReferences"][0]["kind"] == "Namespace"


def test_a_system_installed_later_is_picked_up_and_a_clash_adds_the_kind(api, space, aggregator):
    def names():
        return [item["metadata"]["name"] for item in api.get(f"{OWN}/namespaces/{space}/quotausages")["items"]]

    first = api.create(resource_quota(space, "team", {"cpu": "1"}))
    eventually(names, ["team"])
    api.ensure(KOORDINATOR_CRD, elastic_quota("team", {"cpu": "1"}, namespace=space, parent="gone"))
    eventually(names, ["team-elasticquota", "team-resourcequota"])
    eventually(lambda: api.events(space, "team-elasticquota"), ["Unsound"])
    api.delete(first)
    eventually(names, ["team"])


@pytest.mark.parametrize("damage, cause", [
    ({"metadata": {"annotations": {"quota.scheduling.koordinator.sh/shared-weight": "oops"}}}, "shared-weight"),
    ({"spec": {"min": {"cpu": "-1"}}}, "spec.min"),
])
def test_a_malformed_quota_keeps_its_object_and_is_unsound_until_it_is_mended(api, space, aggregator, damage, cause):
    def unsound():
        (condition,) = [each for each in api.usage(space, space)["conditions"] if each["type"] == "Unsound"]
        return condition["status"], "invalid-object" in condition["message"]

    sound = elastic_quota(space, {"cpu": "2"}, {"cpu": "1"}, namespace=space, annotations={"shared-weight": '{"cpu": "2"}'})
    api.ensure(KOORDINATOR_CRD, sound)
    eventually(unsound, ("False", False))
    path = f"{OWN}/namespaces/{space}/quotausages/{space}"
    uid = api.get(path)["metadata"]["uid"]

    api.patch(path_of(sound), damage)
    eventually(unsound, ("True", True))
    assert re.search(f"invalid-object ElasticQuota/{space}/{space}: .*{cause}", aggregator.log)
    api.patch(path_of(sound), sound)
    eventually(unsound, ("False", False))
    assert api.get(path)["metadata"]["uid"] == uid


def test_a_quiet_quota_is_refreshed_and_a_dead_aggregators_figures_show_their_age(api, space, aggregator, node):
    def quotas():
        return binary.run("quotas", "-n", space, *node.flags, "--kubeconfig", api.kubeconfig)

    api.create(resource_quota(space, "team", {"cpu": "1"}))
    eventually(summary(api, space, "team", "state"), ("OK",))
    first = api.usage(space, "team")["measuredAt"]
    eventually(lambda: api.usage(space, "team")["measuredAt"] > first)
    eventually(lambda: quotas().stderr, "")
    aggregator.stop()
    eventually(lambda: re.search(r"up to \d+s old.*the aggregator", quotas().stderr))
    assert re.search(r"all nodes, \d+s ago", quotas().stdout)


def test_a_quota_without_a_cpu_or_memory_key_raises_no_condition_about_them(api, space, launch):
    launch("--signal-hold=40ms")
    report(api, space, (run(api, space, "idle", cpu="2"), {"cpu": "1m"}))
    api.ensure(resource_quota(space, "objects", {"configmaps": "5"}), resource_quota(space, "compute", {"cpu": "4"}))
    eventually(summary(api, space, "compute", "state"), ("Underused",))
    throughout(summary(api, space, "objects", "state"), ("OK",), 2)


def test_an_edited_or_deleted_object_is_restored(api, space, aggregator):
    api.create(resource_quota(space, "team", {"cpu": "1"}))
    path = f"{OWN}/namespaces/{space}/quotausages/team"
    eventually(summary(api, space, "team", "limit"), ("1",))
    api.patch(path, {"metadata": {"labels": {"mine": "yes"}}, "status": {"summary": {"limit": "9"}}})
    eventually(summary(api, space, "team", "limit"), ("1",))
    assert api.get(path)["metadata"]["labels"] == {"mine": "yes"}
    api.must("DELETE", path)
    eventually(summary(api, space, "team", "limit"), ("1",))


def test_a_silent_node_is_stale_and_never_zero_whatever_its_clock_says(api, space, aggregator):
    api.create(resource_quota(space, "team", {"cpu": "9"}))
    a, b = run(api, space, "a"), run(api, space, "b", space + "-other")
    eventually(summary(api, space, "team", "used", "state"), (None, "Stale"))
    report(api, space, (a, {"cpu": "1"}), reportedAt="1999-01-01T00:00:00Z")
    report(api, space + "-other", (b, {"cpu": "2"}), heartbeat=2, reportedAt="2999-01-01T00:00:00Z")
    eventually(summary(api, space, "team", "used", "state"), ("3", "OK"))
    eventually(summary(api, space, "team", "used", "state"), ("3", "Stale"))
    status = api.usage(space, "team")
    assert (status["nodes"], status["runtime"]["cpu"]["usedOnStaleNodes"]) == ({"fresh": 1, "stale": 1}, "2")


def test_a_new_leader_does_not_revive_a_silent_node(api, space, launch):
    first = launch()
    report(api, space, (run(api, space, "a"), {"cpu": "1"}), heartbeat=1)
    api.create(resource_quota(space, "team", {"cpu": "9"}))
    eventually(lambda: api.events(space, "team"), ["Stale"])
    throughout(lambda: api.events(space, "team"), ["Stale"], 2)
    first.stop()
    launch().logs("leading")
    throughout(lambda: api.events(space, "team"), ["Stale"], 3)


@pytest.mark.parametrize(
    "figures, copies, cause",
    [({"cpu": "lots"}, 1, "not a quantity"), ({"cpu": "-1"}, 1, "negative"), ({"cpu": "1e29"}, 1, "more than any node"),
     ({"cpu": "1"}, 2001, "more than 2000")],
)
def test_a_malformed_report_costs_that_nodes_figures_only(api, space, aggregator, figures, copies, cause):
    api.create(resource_quota(space, "team", {"cpu": "9"}))
    report(api, space, (run(api, space, "a"), {"cpu": "1"}))
    report(api, space + "-bad", *[(run(api, space, "b", space + "-bad"), figures)] * copies)
    eventually(summary(api, space, "team", "used", "state"), ("1", "Stale"))
    aggregator.logs(cause)


def test_a_node_speaks_only_for_pods_bound_to_it(api, space, aggregator):
    api.create(resource_quota(space, "team", {"cpu": "9"}))
    a = run(api, space, "a")
    report(api, space + "-other", (a, {"cpu": "100"}))
    report(api, space, (a, {"cpu": "1"}))
    eventually(summary(api, space, "team", "used"), ("1",))


def test_a_short_pods_use_counts_until_the_next_report_but_a_long_lived_ones_ends_with_it(api, space, aggregator):
    api.create(resource_quota(space, "team", {"cpu": "9"}))
    api.create(resource_quota(space, "others", {"cpu": "9"}, scopes=["Terminating"]))
    old, young, elsewhere = run(api, space, "old"), run(api, space, "young"), run(api, space, "elsewhere", space + "-other")
    binding = {"binding": {"namespace": space}}
    never_seen = {"metadata": {"uid": "never-seen"}}
    report(api, space + "-other", (elsewhere, {"cpu": "0"}))
    report(api, space, (old, {"cpu": "1"}), (young, {"cpu": "2"} | binding), (never_seen, {"cpu": "4", "ended": True} | binding), (elsewhere, {"cpu": "8"} | binding))
    eventually(summary(api, space, "team", "used"), ("7",))
    api.delete(old), api.delete(young)
    eventually(summary(api, space, "team", "used"), ("6",))
    assert summary(api, space, "others", "used")() == ("0",)
    report(api, space)
    eventually(summary(api, space, "team", "used"), ("0",))


def test_writes_that_fall_behind_show_in_readiness_the_log_and_a_metric(api, space, launch, proxy):
    proxy.intercept = lambda method, path: method == "POST" and "/quotausages" in path and (429, {"message": "slow down"}, {"Retry-After": "2"})
    api.create(resource_quota(space, "team", {"cpu": "1"}))
    aggregator = launch("--kubeconfig", proxy.kubeconfig)
    eventually(lambda: "slow down" in (text := aggregator.get("/readyz")[1]) and "behind by 10 s" in text, seconds=60)
    aggregator.logs("behind by 10 s")
    assert aggregator.metrics()['aggregator_write_lag_seconds{class="creation"}'] > 10
    proxy.intercept = lambda *_: None
    eventually(lambda: aggregator.is_ready() and api.usage(space, "team"), seconds=90)


def test_a_missing_crd_is_named_and_retried(api, space, launch):
    api.create(resource_quota(space, "team", {"cpu": "1"}))
    (crd,) = load("deploy/crds/quotausages.yaml")
    api.delete(crd)
    aggregator = launch()
    try:
        aggregator.logs("the QuotaUsage CRD is not installed")
        assert not aggregator.is_ready()
    finally:
        api.create(crd)
    eventually(lambda: api.usage(space, "team"))
    eventually(aggregator.is_ready)


def test_a_missing_right_is_named(api, launch):
    launch("--kubeconfig", api.agent_kubeconfig).logs('cannot get resource "leases"')


def test_one_refused_object_keeps_no_other_from_being_written(api, space, launch, proxy):
    proxy.intercept = lambda method, path: method == "POST" and f"/{space}/quotausages" in path and (403, {"message": "full"})
    other = api.add_namespace(space + "-z")
    api.ensure(resource_quota(space, "team", {"cpu": "1"}), resource_quota(other, "team", {"cpu": "1"}))
    launch("--kubeconfig", proxy.kubeconfig).logs("full")
    eventually(lambda: api.usage(other, "team"))


def test_the_aggregator_counts_its_findings_and_names_silent_nodes(api, space, aggregator):
    api.create(resource_quota(space, "team", {"cpu": "1"}, annotations={ENFORCE: "true"}))
    report(api, space, heartbeat=1)
    aggregator.logs(f"invalid-opt-in ResourceQuota/{space}/team")
    eventually(lambda: aggregator.metrics()['aggregator_findings{code="invalid-opt-in",severity="warning"}'], 1)
    eventually(lambda: aggregator.metrics()[f'aggregator_stale_node{{stale_node="{space}"}}'], 1)
    report(api, space)
    eventually(lambda: f'stale_node="{space}"' not in aggregator.get("/metrics")[1])


def test_alerts_and_dashboard_use_metrics_that_exist(api, space, launch, busy_node, disturbed, recording, start, tmp_path):
    aggregator = launch("--enforce=cpu,inherited", "--report-interval=2s")
    api.create(resource_quota(space, "team", {"cpu": "1", "memory": "1Gi"}, annotations={ENFORCE: "cpu,typo"}))
    report(api, space, (run(api, space, "a"), {"cpu": "2"}), heartbeat=1)
    enforcing = busy_node([(pod("b", namespace=space), 2)], "--enforce=cpu", "--numatopology").agent
    agent = start(*recording, "--usage-interval=100ms")
    noisy = start(*disturbed.one_shot_flags(), "--usage-interval=1s")
    dashboard = json.loads((TOP / "deploy/monitoring/dashboard.json").read_text())
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel.get("targets", [])]
    used = set(re.findall(r"nodeledger_(\w+)", " ".join(queries) + (TOP / "deploy/monitoring/alerts.yaml").read_text()))
    eventually(lambda: used - {name.split("{")[0] for name in aggregator.metrics() | agent.metrics() | enforcing.metrics() | noisy.metrics()}, set())

    rules = [{"record": f"query_{i}", "expr": query} for i, query in enumerate(queries)]
    (tmp_path / "rules").write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
    subprocess.run(["promtool", "check", "rules", tmp_path / "rules"], check=True)
    subprocess.run(["promtool", "check", "metrics"], input=aggregator.get("/metrics")[1], text=True, check=True)
    subprocess.run(["promtool", "test", "rules", TOP / "tests/e2e/alerts_test.yaml"], check=True)
