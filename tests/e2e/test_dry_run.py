"""`fit` with the right to create pods, so that the real API server does the admission."""

import base64
import http.server
import json
import ssl
import threading

import pytest
import yaml

from harness import binary, eventually
from harness.api import collection_of, path_of
from harness.node import ALLOCATABLE
from harness.objects import container, manifest, namespace, pod, resource_quota

SIDECAR = container("mesh", cpu="4", memory="64Mi")


@pytest.fixture
def fit(api, live_node):
    api.patch(f"/api/v1/nodes/{live_node.name}/status", {"status": {"allocatable": ALLOCATABLE}})

    def ask(*items, kubeconfig=api.kubeconfig):
        result = binary.run("fit", "-f-", "-ojson", *live_node.flags, "--kubeconfig", kubeconfig, input=yaml.safe_dump_all(items))
        (verdict,) = json.loads(result.stdout)["verdicts"]
        return verdict

    return ask


def app(space, cpu="4", **spec):
    return pod("app", container(cpu=cpu, memory="64Mi"), namespace=space, **spec)


def workload(version, kind, item, **spec):
    return manifest(version, kind, "app", item["metadata"]["namespace"], spec={"template": {"spec": item["spec"]}} | spec)


def outcome(verdict):
    return verdict["verdict"], verdict["refusedBy"], verdict["admission"]


def add_quota(api, space, hard):
    quota = api.create(resource_quota(space, "budget", hard))
    api.patch(path_of(quota) + "/status", {"status": {"hard": hard, "used": dict.fromkeys(hard, "0")}})


@pytest.fixture
def injector(api, space):
    """A webhook that adds SIDECAR to the pods of `space`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            patch = base64.b64encode(json.dumps([{"op": "add", "path": "/spec/containers/-", "value": SIDECAR}]).encode()).decode()
            body = json.dumps(review | {"response": {"uid": review["request"]["uid"], "allowed": True, "patchType": "JSONPatch", "patch": patch}})
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body.encode())

    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(api.folder / "api.crt", api.folder / "api.key")
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever).start()
    hook = {
        "name": "inject.example.com",
        "clientConfig": {"url": f"https://127.0.0.1:{server.server_port}/", "caBundle": api.cluster["certificate-authority-data"]},
        "rules": [{"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"]}],
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": space}},
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    api.create(manifest("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", space, webhooks=[hook]))
    eventually(lambda: len(api.must("POST", collection_of(app(space)) + "?dryRun=All", app(space))["spec"]["containers"]), 2)
    yield server
    server.shutdown()
    server.server_close()


def test_an_injected_sidecar_counts_and_nothing_is_stored(api, space, fit, injector):
    verdict = fit(workload("apps/v1", "Deployment", app(space)))
    assert outcome(verdict) == ("refused", "managers", "server") and verdict["charge"]["requests"]["cpu"] == "8"
    assert api.get(f"/api/v1/namespaces/{space}/pods")["items"] == []


def test_without_the_right_it_works_offline_and_says_so(api, space, fit, injector):
    verdict = fit(app(space), kubeconfig=api.add_operator())
    assert outcome(verdict) == ("fits", None, "offline") and "needs the right" in verdict["whyOffline"]


def test_a_webhook_that_is_down_leaves_the_verdict_open(space, fit, injector):
    injector.shutdown()
    injector.server_close()
    verdict = fit(app(space))
    assert verdict["verdict"] == "unknown" and "failed calling webhook" in verdict["reasons"][0]


def test_a_quota_that_the_server_cannot_apply_yet_leaves_the_verdict_open(api, space, fit):
    api.patch(path_of(api.create(resource_quota(space, "budget", {"cpu": "8"}))) + "/status", {"status": {"hard": {"cpu": "8"}}})
    eventually(lambda: "status unknown for quota" in (fit(app(space))["whyOffline"] or ""))
    assert fit(app(space))["verdict"] == "unknown"


def test_the_servers_refusal_is_the_answer(api, space, fit):
    strict = api.add_namespace(space + "-strict", labels={"pod-security.kubernetes.io/enforce": "restricted"})
    for item, phrase in [(app(strict), "PodSecurity"), (app("nowhere"), "not found"), (app(space, serviceAccountName="nobody"), "nobody"), (app(space, dnsPolcy="None"), "dnsPolcy")]:
        verdict = fit(item)
        assert outcome(verdict) == ("refused", "apiServer", "server") and phrase in verdict["reasons"][0]


def test_a_taken_name_is_no_refusal(api, space, fit):
    assert outcome(fit(api.create(app(space)))) == ("fits", None, "offline")


def test_what_the_same_input_creates_is_no_refusal(space, fit):
    for created, item in [
        (namespace("fresh"), app("fresh")),
        (manifest("v1", "ServiceAccount", "robot", space), app(space, serviceAccountName="robot")),
        (manifest("scheduling.k8s.io/v1", "PriorityClass", "gold", value=5), app(space, priorityClassName="gold")),
        (manifest("node.k8s.io/v1", "RuntimeClass", "kata", handler="kata"), app(space, runtimeClassName="kata")),
    ]:
        assert outcome(fit(item, created)) == ("fits", None, "offline")


def test_a_quota_in_the_input_replaces_the_clusters(api, space, fit):
    assert outcome(fit(app(space), resource_quota(space, "budget", {"cpu": "1"}))) == ("refused", "quota", "server")
    add_quota(api, space, {"cpu": "1"})
    eventually(lambda: "exceeded quota" in fit(app(space))["reasons"][-1])
    assert fit(app(space))["refusedBy"] == "quota"
    assert outcome(fit(app(space), resource_quota(space, "budget", {"cpu": "4"}))) == ("fits", None, "offline")


def test_a_limit_range_in_the_input_counts(space, fit):
    def limit_range(**item):
        return manifest("v1", "LimitRange", "bounds", space, spec={"limits": [{"type": "Container"} | item]})

    assert outcome(fit(app(space), limit_range(max={"cpu": "2"}))) == ("refused", "apiServer", "server")
    assert fit(pod("bare", namespace=space), limit_range(default={"cpu": "3"}))["charge"]["limits"] == {"cpu": "3"}


def test_templates_are_sent_as_their_controllers_would_send_them(space, fit):
    item = app(space)
    item["spec"]["containers"][0]["volumeMounts"] = [{"name": "data", "mountPath": "/data"}]
    assert outcome(fit(workload("apps/v1", "StatefulSet", item, volumeClaimTemplates=[{"metadata": {"name": "data"}}]))) == ("fits", None, "server")
    assert outcome(fit(workload("example.com/v1", "Trainer", item))) == ("fits", None, "offline")
    assert fit(workload("apps/v1", "DaemonSet", app(space, cpu="1")))["replicas"] == 1
