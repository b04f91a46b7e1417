"""History, statements and advice, from real agents and aggregators on a real API server."""

import base64
import csv
import gzip
import io
import json
import time

import pytest

from harness import binary, eventually, history, throughout
from harness.api import OWN, load, path_of
from harness.history import Team
from harness.objects import container, manifest, meter, pod, resource_quota

pytestmark = pytest.mark.threads

HEAD = f"{OWN}/usagetotals/cluster"
IDLE = "nodeledger.io/idle-by-design"


@pytest.fixture(autouse=True)
def no_history(api):
    for kind in ("usagetotals", "usagehistories", "nodeusages"):
        api.must("DELETE", f"{OWN}/{kind}")


@pytest.fixture(scope="module")
def operator(api):
    kubeconfig = api.add_operator()
    return lambda *arguments: binary.run(*arguments, "--kubeconfig", kubeconfig)


def rows(result, key="namespace"):
    assert result.returncode == 0, result.stderr
    return {row[key] or row["namespace"]: row for row in csv.DictReader(io.StringIO(result.stdout))}


def seconds(operator, name, *flags):
    """Since yesterday, so that it does not matter if a day or a month ends meanwhile."""
    result = operator("statement", "-ocsv", f"--since={history.today(-1)}", *flags)
    found = {} if "there is no history" in result.stderr else rows(result, "quota" if "--by=quota" in flags else "namespace")
    return round(float(found[name]["cpu_used_hours"] or "nan") * 3600, 2)


def report(api, name, *batches):
    return api.create(manifest("nodeledger.io/v1alpha1", "NodeUsage", name, spec={"heartbeatSeconds": 600, "meter": meter(*batches)}))


def from_files(tmp_path, items, *arguments):
    (tmp_path / "objects.json").write_text(json.dumps({"kind": "List", "items": items}))
    return binary.run(*arguments, "--objects", tmp_path / "objects.json")


def test_a_statement_has_every_figure_and_counts_a_pod_once(api, space, operator, busy_node, start_aggregator):
    for name in ("one", "two"):
        api.create(resource_quota(space, name, {"cpu": "9"}))
    start_aggregator()
    worker = pod("a", container(cpu="2", memory="1Gi", **{"example.com/gpu": "3"}), namespace=space)
    busy_node([(worker, 0.5)], prepare=lambda made: made.admit(made.objects[0], main={"cpus": [4, 5]}))

    def statement(*flags):
        return json.loads(operator("statement", "-ojson", f"--since={history.today(-1)}", *flags).stdout)["statement"]

    eventually(lambda: seconds(operator, space) > 4)
    by_quota = statement("--by=quota")
    one, two = (row for row in by_quota["rows"] if row["namespace"] == space)
    assert (one["quota"], one | {"quota": ""}) == (f"ResourceQuota/{space}/one", two | {"quota": ""})
    assert by_quota["total"]["cpu_used_hours"] == one["cpu_used_hours"] and not by_quota["final"]
    expected = {"cpu_used_hours": 0.5, "cpu_requested_hours": 2, "cpu_pinned_hours": 2, "memory_used_gib_hours": 10 / 1024, "memory_requested_gib_hours": 1, "device_hours": 3}
    assert {name: one[name] / one["pod_hours"] for name in expected} == pytest.approx(expected, rel=0.25)
    assert one["devices"] == {"example.com/gpu": one["device_hours"]} and 0.4 < one["cpu_peak"] < 1
    assert one["measured_percent"] < 1, "a whole day went by before the install"
    assert "example.com/gpu_hours" in operator("statement", "-ocsv").stdout.splitlines()[0]


def test_history_outlives_its_quota_its_namespace_and_an_uninstall(api, space, operator, start_aggregator):
    quota = api.create(resource_quota(space, "team", {"cpu": "9"}))
    aggregator = start_aggregator()
    report(api, "a", (0, 9, {space: 36, "unquoted": 18}))
    eventually(lambda: seconds(operator, space), 36)
    api.delete(quota)
    api.must("DELETE", f"/api/v1/namespaces/{space}")
    api.must("PUT", f"/api/v1/namespaces/{space}/finalize", api.get(f"/api/v1/namespaces/{space}") | {"spec": {"finalizers": []}})
    eventually(lambda: api.get(f"/api/v1/namespaces/{space}"), None)
    aggregator.stop()
    assert binary.run("withdraw", "--all", "--kubeconfig", api.kubeconfig).returncode == 0
    start_aggregator()
    report(api, "b", (0, 9, {"unquoted": 18}))
    eventually(lambda: seconds(operator, "(no quota)", "--by=quota"), 36)
    assert (seconds(operator, f"ResourceQuota/{space}/team", "--by=quota"), seconds(operator, space, "-n", space), seconds(operator, "(total)")) == (36, 36, 72)

    api.add_namespace(space)
    time.sleep(1)
    report(api, "c", (0, 9, {space: 9}))
    eventually(lambda: seconds(operator, "(total)"), 81)
    assert operator("statement", f"--since={history.today(-1)}").stdout.count(f"{space} (uid ") == 2
    assert seconds(operator, "(total)", "-n", space) == 9 and "an earlier namespace" in operator("statement", f"--since={history.today(-1)}", "-n", space).stderr


def test_version_1_is_continued_and_its_days_become_objects_and_a_month(api, operator, start_aggregator):
    for item in load("tests/golden/history-v1.yaml"):
        api.create(item)
    months = [f"--month=2025-{month}" for month in (11, 12)]
    before = [rows(operator("statement", "-ocsv", month))["golden"] for month in months]
    assert [(row["cpu_used_hours"], row["example.com/gpu_hours"], row["cpu_peak"], row["final"]) for row in before] == [("1440", "720", "3", "true"), ("96", "48", "3", "false")]
    aggregator = start_aggregator()
    month = eventually(lambda: api.get(f"{OWN}/usagehistories/month-2025-12-page-1"), seconds=60)["spec"]
    page = json.loads(gzip.decompress(base64.b64decode(month["rows"])))
    assert (month["days"], page["id"], page["life"], page["cpuMillis"]) == ([30, 31], ["Namespace/golden"], ["0123abcd"], [96 * 3600 * 1000])
    eventually(lambda: [day["period"] for day in api.get(HEAD)["spec"]["days"] if day["period"] < "2026"], [])
    after = [rows(operator("statement", "-ocsv", month))["golden"] for month in months]
    assert [row | {"as_of": 0, "measured_percent": 0, "final": "true"} for row in before] == [row | {"as_of": 0, "measured_percent": 0} for row in after]
    assert aggregator.is_ready() and aggregator.metrics()["usage_history_writes_total"] > 0
    assert "only as a whole month" in operator("statement", "--since=2025-11-20", "--until=2025-12-31").stderr


def test_what_the_agents_counted_during_an_outage_goes_to_its_own_days(api, operator, start_aggregator):
    then = f"{history.today(-5)}T00:00:00Z"
    api.create(manifest("nodeledger.io/v1alpha1", "UsageTotals", "cluster", spec={"version": 1, "revision": 1, "asOf": then, "closedBefore": then, "coveredUntil": then}))
    report(api, "a", (0, 4 * history.DAY, {"late": 8 * history.DAY}))
    start_aggregator()
    day = history.today(-2)
    eventually(lambda: api.get(f"{OWN}/usagehistories/day-{day}-page-1"), seconds=60)
    row = rows(operator("statement", "-ocsv", f"--since={day}", f"--until={day}"))["late"]
    assert (row["cpu_used_hours"], row["measured_percent"], row["final"]) == ("48", "100", "true")


@pytest.mark.parametrize("damage, cause", [({"rows": "AAAA"}, "not whole gzip"), ({"version": 2}, "spec.version"), ({"period": "2020-01-01"}, "name does not match")])
def test_a_damaged_object_is_kept_and_named(api, operator, start_aggregator, damage, cause):
    made = [api.create(item) for item in history.full(lambda day: {("Namespace/a", ""): Team(cpu=1)})]
    (old,) = history.objects("2020-01-05", {("Namespace/a", ""): Team(cpu=1)})
    broken = [api.patch(path_of(item), {"spec": damage}) for item in (made[33], api.create(old))]
    aggregator = start_aggregator()
    for item in broken:
        aggregator.logs(f"damaged-history UsageHistory/{item['metadata']['name']}")
    throughout(lambda: [api.get(path_of(item)) for item in broken], broken, 2)
    result = operator("statement", "-ocsv", f"--since={history.today(-4)}", f"--until={history.today(-1)}")
    assert result.returncode == 2 and broken[0]["metadata"]["name"] in result.stderr and cause in result.stderr and "lacks 24h" in result.stderr
    total = list(csv.DictReader(io.StringIO(result.stdout)))[-1]
    assert (total["cpu_used_hours"], total["measured_percent"]) == ("72", "75")


def test_an_old_crd_is_named_and_the_totals_go_on(api, start_aggregator):
    path, field = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/usagetotals.nodeledger.io", "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/"
    versions = api.get(path)["spec"]["versions"]
    api.must("PATCH", path, [{"op": "remove", "path": field + name} for name in ("closedBefore", "coveredUntil", "days")], "application/json-patch+json")
    try:
        time.sleep(2)
        report(api, "a", (0, 9, {"team": 5}))
        start_aggregator().logs("the UsageTotals CRD is too old")
        eventually(lambda: [each["cpuSeconds"] for each in api.get(HEAD)["spec"]["accounts"] if each["id"] == "Namespace/team"], ["5"])
    finally:
        api.patch(path, {"spec": {"versions": versions}})
        time.sleep(2)


@pytest.mark.parametrize("flags, message", [
    (["--month=2027-13"], "is not a month like"), (["--since=01/02/2027"], "is not a day like"), (["--month=2026-01", "--since=2026-01-01"], "excludes"),
    (["--since=2026-01-02", "--until=2026-01-01"], "--until is before --since"), (["--month=2999-01"], "has not begun"), (["--by=pod"], "--by"),
    (["--month=2001-01"], "there is no history for 2001-01")])
def test_a_span_that_has_no_answer_is_refused(operator, flags, message):
    result = operator("statement", *flags)
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr


def test_a_tenant_cannot_read_the_history(api):
    result = binary.run("statement", "-n", "default", "--kubeconfig", api.kubeconfig_of("default", "default"))
    assert result.returncode == 2 and "the history cannot be read" in result.stderr and "forbidden" in result.stderr


def test_names_stay_text_in_a_spreadsheet_and_a_terminal(tmp_path):
    team = Team(cpu=1, devices={"@evil;=1": 1})
    items = history.objects("2026-01-01", {("Namespace/=cmd|'x'", "-1+1"): team, ('+Quota/a,"b"\x1b[2J\n/=2', ""): team})
    for by in ("namespace", "quota"):
        printed = from_files(tmp_path, items, "statement", "--month=2026-01", "-ocsv", "--by", by).stdout
        assert len({len(row) for row in csv.reader(io.StringIO(printed))}) == 1 and printed.count("\n") == 3
        cells = [cell for delimiter in ",;" for row in csv.reader(io.StringIO(printed), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
        assert "\x1b" not in from_files(tmp_path, items, "statement", "--month=2026-01", "-owide", "--by", by).stdout


def test_advice_comes_from_what_the_aggregator_saw_and_an_annotation_ends_it(api, space, operator, busy_node, start_aggregator):
    quota = api.create(resource_quota(space, "team", {"requests.cpu": "20"}))
    owner = {"ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-5d9f", "uid": "u", "controller": True}]}
    idler = pod("web-5d9f-x", container(requests={"cpu": "16"}), namespace=space, labels={"pod-template-hash": "5d9f"})
    busy_node([(idler | {"metadata": idler["metadata"] | owner}, 0.2)])
    start_aggregator("--signal-hold=100ms")

    def advice(*flags):
        return [each for each in json.loads(operator("advise", "-ojson", "--min-history=10s", *flags).stdout)["advice"] if space in each["subject"]]

    def is_underused():
        return {each["type"]: each["status"] for each in api.usage(space, "team")["conditions"]}["Underused"]

    eventually(is_underused, "True")
    assert "Too little history" in operator("advise").stdout
    eventually(lambda: [(each["code"], each["saving"][:2]) for each in advice()], [("over-requested", "15")], seconds=90)
    (told,) = advice("-n", space)
    assert (told["subject"], [each["workload"] for each in told["workloads"]]) == (f"ResourceQuota/{space}/team", [f"Deployment/{space}/web"])

    for path in (path_of(quota), f"/api/v1/namespaces/{space}"):
        api.patch(path, {"metadata": {"annotations": {IDLE: "true"}}})
        eventually(is_underused, "False")
        assert advice() == advice("-n", space) == []
        api.patch(path, {"metadata": {"annotations": {IDLE: "sure"}}})
        eventually(is_underused, "True")
    assert operator("check").stdout.count("invalid-exemption") == 2


def test_advice_names_a_full_quota_and_a_runtime_class(tmp_path):
    running = pod("a", container(requests={"cpu": "9500m"}), namespace="a", nodeName="n") | {"status": {"phase": "Running"}}
    kata = manifest("node.k8s.io/v1", "RuntimeClass", "kata", handler="kata", overhead={"podFixed": {"cpu": "1", "memory": "64Mi"}})
    teams = {("ResourceQuota/a/q", ""): Team(cpu=8, peak=9.6, requested=9.5, full=0.6), ("RuntimeClass/kata", ""): Team(peak=0.08, gibibytes=0.2, pods=10)}
    items = [running, kata, resource_quota("a", "q", {"requests.cpu": "10"}), *history.full(lambda day: teams)]
    told = json.loads(from_files(tmp_path, items, "advise", "-ojson").stdout)["advice"]
    assert [(each["code"], each["saving"], each["set"], each["value"]) for each in told] == [
        ("overhead-too-high", "9", "overhead.podFixed.cpu", "100m"), ("at-ceiling", None, "its requests.cpu", "13"), ("overhead-too-low", None, "overhead.podFixed.memory", "288Mi")]
