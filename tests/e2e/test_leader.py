"""The election and the watches of real aggregators, behind a proxy that delays, cuts and refuses."""

import json
import signal
import threading
import time

import pytest

from harness import binary, eventually, throughout
from harness.api import OWN, path_of
from harness.objects import ENFORCE, container, manifest, meter, pod, resource_quota

pytestmark = pytest.mark.threads


@pytest.fixture
def proxied(api, proxy, start_aggregator):
    api.request("DELETE", "/apis/coordination.k8s.io/v1/namespaces/default/leases/nodeledger")
    proxy.cuts_are_errors = True
    return lambda *flags: start_aggregator("--kubeconfig", proxy.kubeconfig, *flags)


def leads(aggregator):
    return bool(aggregator.metrics()["aggregator_leading"])


def lists(proxy, resource):
    return [path for _, path in proxy.requests if f"/{resource}?" in path and "watch=" not in path]


def test_a_slow_api_server_still_gets_a_leader(proxy, proxied):
    proxy.intercept = lambda _, path: time.sleep(3) if "/leases" in path else None
    aggregator = proxied()
    eventually(lambda: leads(aggregator))
    throughout(lambda: leads(aggregator), True, 12)
    proxy.intercept = lambda *_: None


def test_a_credential_plugin_that_hangs_does_not_prolong_the_term(api, start_aggregator, tmp_path):
    answer = {"status": {"token": api.token, "expirationTimestamp": "2000-01-01T00:00:00Z"}}
    script = f"while [ -e {tmp_path}/hang ]; do sleep 0.1; done; echo '{json.dumps(answer)}'"
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": "/bin/sh", "args": ["-c", script], "interactiveMode": "Never"}
    aggregator = start_aggregator("--kubeconfig", api.write_kubeconfig(tmp_path / "kubeconfig", exec=plugin))
    eventually(lambda: leads(aggregator))
    (tmp_path / "hang").touch()
    try:
        eventually(lambda: leads(aggregator), False, seconds=14)
    finally:
        (tmp_path / "hang").unlink()
    eventually(lambda: leads(aggregator))


def test_a_leader_that_was_frozen_bills_nothing_twice_and_its_late_budget_is_refused(api, space, proxy, proxied, start_aggregator):
    quota = api.create(resource_quota(space, "team", {"cpu": "500m"}, annotations={ENFORCE: "cpu"}))
    hungry = api.start_pod(pod("a", container(requests={"cpu": "50m"}), namespace=space), space)
    counter = f'quota_cpu_seconds_total{{kind="ResourceQuota",namespace="{space}",quota="team"}}'

    def spec(*batches):
        reading = {"uid": hungry["metadata"]["uid"], "cpu": "2", "memory": "1Mi"}
        return {"heartbeatSeconds": 600, "enforcement": "On", "pods": [reading], "meter": meter(*batches)}

    def ceiling():
        return api.get(f"{OWN}/nodebudgets/{space}")["spec"]["quotas"][0]["ceiling"]

    usage = api.create(manifest("nodeledger.io/v1alpha1", "NodeUsage", space, spec=spec()))
    first = proxied("--enforce=cpu")
    eventually(ceiling, "500m")
    eventually(lambda: api.get(f"{OWN}/usagetotals/cluster") and counter in first.metrics())
    in_flight, may_land = threading.Event(), threading.Event()
    proxy.intercept = lambda _, path: (in_flight.set(), may_land.wait(90), None)[-1] if f"/nodebudgets/{space}" in path else None
    api.patch(path_of(quota), {"spec": {"hard": {"cpu": "200m"}}})
    assert in_flight.wait(30)
    proxy.replies.clear()
    first.process.send_signal(signal.SIGSTOP)
    try:
        second = start_aggregator("--enforce=cpu", "--kubeconfig", api.kubeconfig)
        api.patch(path_of(quota), {"spec": {"hard": {"cpu": "1"}}})
        eventually(ceiling, "1", seconds=60)
        api.patch(path_of(usage), {"spec": spec((0, 500, {space: 1000}))})
        eventually(lambda: (second.metrics()[counter], api.usage(space, "team")["totals"]["cpuSeconds"]), (1000, "1000"))
    finally:
        may_land.set()
        first.process.send_signal(signal.SIGCONT)
    first.logs("standing by")
    eventually(lambda: [status for path, status in proxy.replies if f"/nodebudgets/{space}" in path], [409])
    second.stop()
    eventually(lambda: leads(first) and first.is_ready())
    throughout(lambda: (first.metrics()[counter], api.usage(space, "team")["totals"]["cpuSeconds"]), (0, "1000"), 6)


@pytest.mark.parametrize("refusals", [[], [429] * 2, [503] * 2], ids=["cut", "429", "outage"])
def test_a_broken_watch_resumes_without_a_list_and_misses_nothing(api, space, proxy, proxied, refusals):
    api.create(resource_quota(space, "team", {"cpu": "1"}))
    proxied()
    eventually(lambda: api.usage(space, "team"))
    gone = api.create(pod("gone", container(requests={"cpu": "100m"}), namespace=space))
    eventually(lambda: api.usage(space, "team")["summary"]["requested"], "100m")
    left, is_open = list(refusals), threading.Event()

    def intercept(_, path):
        if path.startswith("/api/v1/pods?watch"):
            is_open.wait(30)
            return (left.pop(), {}) if left else None

    proxy.intercept = intercept
    proxy.cut_watches()
    api.delete(gone)
    api.create(pod("new", container(requests={"cpu": "300m"}), namespace=space))
    is_open.set()
    eventually(lambda: api.usage(space, "team")["summary"]["requested"], "300m")
    assert not left and len(lists(proxy, "pods")) == 1


def test_a_large_list_comes_gzipped(api, space, node, proxy):
    api.create(resource_quota(space, "large", {"cpu": "1"}, annotations={"filler": "x" * 200_000}))
    assert f"ResourceQuota/{space}/large" in json.dumps(binary.dump(*node.flags, "--kubeconfig", proxy.kubeconfig)["quotas"])
    assert any("/resourcequotas?" in path for path in proxy.gzipped)


def test_a_list_that_starts_over_forgets_its_earlier_pages(node, proxy, tmp_path):
    def first_page_then_gone(resource, item):
        answers = [(410, {}), (200, {"metadata": {"continue": "more"}, "items": [item]})]
        proxy.intercept = lambda _, path: answers.pop() if f"/{resource}?" in path and answers else None
        return answers

    flags = [*node.flags, "--kubeconfig", proxy.kubeconfig, "--sample=0s"]
    left = first_page_then_gone("resourcequotas", resource_quota("default", "ghost", {"cpu": "1"}))
    assert binary.run("capture", tmp_path / "node.tar.gz", *flags).returncode == 0
    assert not left and "ghost" not in json.dumps(binary.dump("--from", tmp_path / "node.tar.gz"))
    left = first_page_then_gone("quotausages", {"status": {"quota": "ResourceQuota/default/ghost"}})
    result = binary.run("quotas", *flags)
    assert result.returncode == 0 and not left and "ghost" not in result.stdout


def test_each_unreadable_usage_object_is_named(node, proxy):
    items = [{"metadata": {"name": "damaged"}, "status": {"parent": ""}}, {"metadata": {"name": "emptied"}}]
    proxy.intercept = lambda _, path: "/quotausages?" in path and (200, {"metadata": {}, "items": items})
    result = binary.run("quotas", *node.flags, "--kubeconfig", proxy.kubeconfig, "--sample=0s")
    assert result.returncode == 0 and all(f"usage object {name} is unreadable" in result.stderr for name in ("damaged", "emptied"))
