"""Credentials against the real API server, and faults from a proxy in front of it."""

import json
import re
import subprocess
import time

import pytest

from harness import binary, eventually, triples
from harness.api import TOPOLOGIES
from harness.objects import manifest, pod


def pods_source(node, kubeconfig, **options):
    return binary.dump(*node.flags, "--kubeconfig", kubeconfig, **options)["sources"]["pods"]


def test_an_exec_plugin_gets_its_arguments_and_environment(api, node, tmp_path):
    plugin = tmp_path / "plugin"
    plugin.write_text('#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >"$1"\necho "{\\"status\\":{\\"token\\":\\"$SECRET\\"}}"\n')
    plugin.chmod(0o755)
    settings = {
        "apiVersion": "client.authentication.k8s.io/v1",
        "command": "./plugin",
        "args": [str(tmp_path / "info")],
        "env": [{"name": "SECRET", "value": api.token}],
        "provideClusterInfo": True,
    }
    assert pods_source(node, api.write_kubeconfig(tmp_path / "config", exec=settings))["ok"]
    assert json.loads((tmp_path / "info").read_text())["spec"]["cluster"]["server"] == api.cluster["server"]


def test_a_missing_plugin_is_named_with_its_hint(api, node, tmp_path):
    settings = {"apiVersion": "v1", "command": "./absent", "installHint": "install it"}
    assert "install it" in pods_source(node, api.write_kubeconfig(tmp_path / "config", exec=settings))["error"]


def test_a_client_certificate_is_read_relative_to_the_kubeconfig_and_its_expiry_is_a_metric(api, node, start, tmp_path):
    authority = ["-CA", api.folder / "api.crt", "-CAkey", api.folder / "api.key"]
    request = "openssl req -x509 -newkey rsa:2048 -noenc -keyout me.key -out me.crt -subj /O=system:masters/CN=me".split()
    subprocess.run([*request, *authority], cwd=tmp_path, check=True, capture_output=True)
    files = {"client-certificate": "me.crt", "client-key": "me.key"}
    assert pods_source(node, api.write_kubeconfig(tmp_path / "config", **files))["ok"]
    agent = start(*node.flags, "--kubeconfig", tmp_path / "config")
    eventually(lambda: round((agent.metrics()["credentials_expiry_timestamp_seconds"] - time.time()) / 86400), 30)


def test_a_server_that_the_authority_did_not_sign_is_refused(api, node, tmp_path):
    config = api.write_kubeconfig(tmp_path / "config", {"server": api.cluster["server"]}, token=api.token)
    assert "certificate" in pods_source(node, config)["error"]


def test_a_way_to_log_in_that_we_lack_is_refused_by_name(api, node, tmp_path):
    config = api.write_kubeconfig(tmp_path / "config", **{"auth-provider": {"name": "oidc"}})
    result = binary.run("--dump", *node.flags, "--kubeconfig", config)
    assert result.returncode == 2 and "auth-provider" in result.stderr


def test_a_rotated_token_is_read_after_a_401(api, live_node, start, tmp_path):
    token = tmp_path / "token"
    token.write_text("expired")
    agent = start(*live_node.flags, "--kubeconfig", api.write_kubeconfig(tmp_path / "config", tokenFile=str(token)))
    agent.logs("HTTP 401")
    token.write_text(api.token + "\n")
    eventually(agent.is_ready)


def is_write(method, _):
    return method != "GET"


def is_pod_watch(_, path):
    return path.startswith("/api/v1/pods") and "watch=true" in path


@pytest.mark.parametrize(
    "matches, answer",
    [
        (is_write, (429, {"message": "slow down"}, {"Retry-After": "1"})),
        (is_write, (409, {"message": "conflict"})),
        (is_write, (500, "<html>")),
        (is_write, (201, '{"metadata": {"na')),
        (is_pod_watch, (200, {"type": "ERROR", "object": {"code": 410, "message": "too old"}})),
        (is_pod_watch, (200, '{"type": "ADD')),
        (lambda _, path: path.startswith("/api/v1/pods"), (410, {"message": "expired"})),
    ],
    ids=["429", "409", "500", "cut reply", "410 in a watch", "cut event", "410 on a list"],
)
def test_it_recovers_from_a_fault_and_goes_on_watching(api, live_node, start, proxy, matches, answer):
    pending = proxy.fail(2, matches, *answer)
    agent = start(*live_node.flags, "--kubeconfig", proxy.kubeconfig, "--interval=0s")
    eventually(lambda: not pending and agent.is_ready())
    before = api.topology(live_node.name)["attributes"]
    api.start_pod(pod("on-" + live_node.name), live_node.name)
    eventually(lambda: api.topology(live_node.name)["attributes"] != before)


def test_a_role_without_patch_falls_back_to_update(api, live_node, start, proxy):
    api.create(manifest("topology.node.k8s.io/v1alpha2", "NodeResourceTopology", live_node.name, zones=[]))
    proxy.intercept = lambda method, _: method == "PATCH" and (403, {"message": "forbidden"})
    start(*live_node.flags, "--kubeconfig", proxy.kubeconfig)
    eventually(lambda: triples(api.topology(live_node.name)), ["4/3/3", "4/4/4"])
    assert ("PUT", f"{TOPOLOGIES}/{live_node.name}?fieldManager=nodeledger") in proxy.requests


def test_a_one_shot_command_waits_when_asked_to(node, proxy):
    pending = proxy.fail(1, lambda _, path: "/pods" in path, 429, {"message": "slow down"}, {"Retry-After": "1"})
    assert pods_source(node, proxy.kubeconfig)["ok"] and not pending


def test_a_list_longer_than_a_page_is_read_whole(api, space, node):
    for number in range(520):
        api.create(pod(f"p{number}", namespace=space, nodeName=node.name))
    assert len(binary.dump(*node.flags, "--kubeconfig", api.kubeconfig)["pods"]) == 520


@pytest.mark.parametrize("bookmarks, seconds", [(1, range(125, 150)), (2, range(300, 601))])
def test_a_quiet_watch_is_to_end_before_its_silence_counts(live_node, start, proxy, bookmarks, seconds):
    proxy.fail(1, is_pod_watch, 200, '{"type": "BOOKMARK", "object": {}}\n' * bookmarks)
    start(*live_node.flags, "--kubeconfig", proxy.kubeconfig)
    (second,) = eventually(lambda: [path for method, path in proxy.requests if is_pod_watch(method, path)][1:2])
    assert int(re.search(r"timeoutSeconds=(\d+)", second)[1]) in seconds
