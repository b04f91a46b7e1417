"""Nothing that we write into a namespace, or serve as the chart does, tells of another namespace."""

import json
import ssl
import time

import pytest

from harness import eventually, series
from harness.api import OWN, collection_of, load
from harness.host import write
from harness.node import ALLOCATABLE
from harness.objects import IS_PARENT, KOORDINATOR_CRD, container, elastic_quota, manifest, member, pod, resource_quota

pytestmark = pytest.mark.threads

AUTH = "--metrics-auth"


def written_into(api, space):
    paths = [f"/api/v1/namespaces/{space}/events", f"{OWN}/namespaces/{space}/quotausages"]
    return json.dumps([api.get(path)["items"] for path in paths])


def set_allocatable(api, node):
    api.patch(f"/api/v1/nodes/{node.name}/status", {"status": {"allocatable": ALLOCATABLE}})


def explanation(api, space, node, cpu):
    api.start_pod(pod("refused", container(cpu=cpu, memory="1Gi"), namespace=space), node.name, phase="Failed", reason="TopologyAffinityError")
    return eventually(lambda: api.get(f"/api/v1/namespaces/{space}/events")["items"][0]["message"])


def test_a_refusal_gives_amounts_for_other_namespaces_and_names_for_its_own(api, space, live_node, start):
    set_allocatable(api, live_node)
    for where, name, cpus in [("secret-a", "secret-model", [4]), ("secret-b", "secret-db", [5]), (space, "own", [6]), ("secret-a", "secret-web", [1, 2])]:
        running = api.start_pod(pod(name, container(cpu=len(cpus), memory="1Gi"), namespace=api.add_namespace(where)), live_node.name)
        live_node.admit(running, main={"cpus": cpus})
    eventually(start(*live_node.flags, "--kubeconfig", api.agent_kubeconfig).is_ready)
    message = explanation(api, space, live_node, "3")
    assert f"zone 1 has 1 cpu free; held by pods of other namespaces (2), {space}/own (1)" in message
    assert f"2 left of 7; held by pods of other namespaces (4), {space}/own (1)" in message
    assert "secret" not in written_into(api, space)


def test_a_refusal_does_not_quote_a_checkpoint_that_cannot_be_read(api, space, live_node, start):
    set_allocatable(api, live_node)
    agent = start(*live_node.flags, "--kubeconfig", api.agent_kubeconfig)
    eventually(agent.is_ready)
    write(live_node.state / "cpu_manager_state", json.dumps({"policyName": "static", "defaultCpuSet": "0", "entries": {"secret-uid": {"secret-app": "x"}}}))
    agent.logs("secret-app")
    assert "cannot tell why" in explanation(api, space, live_node, "5")
    assert "secret" not in written_into(api, space)


def test_quota_usages_and_their_events_name_only_ancestors(api, space, start_aggregator, busy_node):
    # It sorts first, so Koordinator's rules take its quotas and blame the tenant's.
    other, most = api.add_namespace("a-secret"), {"cpu": "1"}
    api.ensure(KOORDINATOR_CRD, elastic_quota("twin", most, namespace=other), elastic_quota("top", most, namespace=space, labels=IS_PARENT, annotations={"nodeledger.io/enforce": "cpu"}))
    api.ensure(elastic_quota("secret-claim", {"cpu": "2"}, {"cpu": "2"}, other, annotations={"namespaces": '["secret-third"]'}, parent="top"))
    api.ensure(elastic_quota("twin", most, namespace=space), elastic_quota("claim", most, namespace=space, annotations={"namespaces": '["secret-third"]'}))
    start_aggregator("--enforce=cpu")
    busy_node([(pod("secret-pod", namespace=other, labels=member("secret-claim")), 3)], "--enforce=cpu")
    for name in ("twin", "claim", "top"):
        eventually(lambda: "Unsound" in api.events(space, name))
    eventually(lambda: api.usage(space, "top")["enforcement"]["cappedPods"], 1)
    written = written_into(api, space)
    assert "duplicate-name" in written and "ambiguous-binding" in written and "its children's mins add up to 2" in written
    assert "secret" not in written


@pytest.fixture
def scraper(api, space):
    """A token with the role that we ship for scrapers."""
    api.bind("nodeledger-metrics-reader", space, "default")
    token = api.token_of(space, "default")
    eventually(lambda: api.request("GET", "/metrics", token=token)[0], 200)
    return token


@pytest.mark.parametrize("role", ["agent", "aggregator"])
def test_metrics_need_a_token_that_may_get_them_and_probes_need_none(api, live_node, start, start_aggregator, scraper, role):
    daemon = start(*live_node.flags, "--kubeconfig", api.agent_kubeconfig, AUTH) if role == "agent" else start_aggregator(AUTH)
    eventually(daemon.is_ready)
    assert daemon.get("/healthz") == (200, "ok\n")
    refusals = [daemon.get("/metrics", token) for token in (None, "made-up", '"\\\xff', api.token_of("default", "default"))]
    assert [status for status, _ in refusals] == [401, 401, 401, 403]
    assert not any("nodeledger_" in text for _, text in refusals)
    assert series(daemon.get("/metrics", scraper)[1])["ready"] == 1
    assert scraper not in daemon.log

    daemon.has_tls = False
    with pytest.raises(Exception, match="closed|reset|BadStatusLine|x15"):
        daemon.get("/metrics", scraper)


def test_why_it_is_not_ready_is_only_for_a_scraper(api, node, start, scraper):
    agent = start(*node.flags, "--kubeconfig", api.agent_kubeconfig, AUTH)
    eventually(lambda: "cannot reach the kubelet" in agent.get("/readyz", scraper)[1])
    assert agent.get("/readyz") == (503, "not ready; the log says why\n")


def test_answers_are_cached_and_made_up_tokens_cost_the_server_little(api, live_node, start, proxy, scraper):
    def reviews():
        return sum("/tokenreviews" in path for _, path in proxy.requests)

    agent = start(*live_node.flags, "--kubeconfig", proxy.kubeconfig, AUTH)
    assert [agent.get("/metrics", token)[0] for token in (scraper, "made-up") * 5] == [200, 401] * 5
    assert reviews() == 2

    began, flood = time.monotonic(), [agent.connect(source_address=("127.0.0.2", 0)) for _ in range(100)]
    for number, connection in enumerate(flood):
        connection.request("GET", "/metrics", headers={"Authorization": f"Bearer made-up-{number}"})
    assert agent.get("/metrics", api.token)[0] == 200
    assert {connection.getresponse().status for connection in flood} <= {401, 429}
    assert reviews() - 2 <= 10 * (time.monotonic() - began) + 1


def test_without_a_verdict_a_new_token_gets_nothing(live_node, start, proxy, scraper):
    agent = start(*live_node.flags, "--kubeconfig", proxy.kubeconfig, AUTH)
    proxy.fail(1, lambda _, path: "subjectaccessreviews" in path, 403, {"message": "no right to review"})
    assert agent.get("/metrics", scraper)[0] == 503
    agent.logs("no right to review")
    assert agent.get("/metrics", scraper)[0] == 200


def test_a_given_certificate_is_served_in_place_of_our_own(api, live_node, start, certificates):
    made = certificates.make("nodeledger")
    agent = start(*live_node.flags, "--kubeconfig", api.agent_kubeconfig, AUTH, "--tls-cert-file", made.certificate, "--tls-key-file", made.key)
    assert ssl.get_server_certificate(tuple(agent.address.split(":"))) == made.certificate.read_text()


def test_the_aggregator_can_write_only_its_own_lease_and_quotas(api, space):
    api.ensure(*load("deploy/admission-policy.yaml"))
    token = api.token_of("nodeledger", "nodeledger-aggregator")

    def create(item):
        return api.request("POST", collection_of(item) + "?dryRun=All", item, token=token)[0]

    lease = manifest("coordination.k8s.io/v1", "Lease", "another", "nodeledger")
    eventually(lambda: [create(lease), create(resource_quota(space, "another", {"cpu": "1"}))], [403, 403])
    assert create(resource_quota(space, "nodeledger-inherited", {"cpu": "1"})) == 201
    api.create(lease)
    patch = collection_of(lease) + "/another", {"spec": {"holderIdentity": "us"}}, "application/merge-patch+json"
    assert api.request("PATCH", *patch, token=token)[0] == 403
