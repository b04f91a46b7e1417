"""The plugin connects as kubectl does."""

import base64
import json
import os
import pty
import socketserver
import subprocess
import threading

import pytest
import yaml

from harness import binary
from harness.objects import pod, resource_quota


def explain(*flags, **options):
    result = binary.run("explain", "web", *flags, **options)
    return result.stdout.split("\n")[0] or result.stderr


@pytest.fixture
def found(api, space):
    api.create(pod("web", namespace=space))
    return f"Pod/{space}/web is Pending"


def plugin(tmp_path, script, **settings):
    (tmp_path / "plugin").write_text("#!/bin/sh\n" + script + '\necho "{\\"status\\":{\\"token\\":\\"$token\\"}}"\n')
    (tmp_path / "plugin").chmod(0o755)
    return {"apiVersion": "client.authentication.k8s.io/v1", "command": "./plugin"} | settings


def test_flags_choose_among_contexts_clusters_and_users(api, space, found, tmp_path):
    config = {
        "current-context": "wrong",
        "contexts": [{"name": "wrong", "context": {"cluster": "absent", "user": "wrong"}}, {"name": "right", "context": {"cluster": "right", "user": "right", "namespace": space}}],
        "clusters": [{"name": "right", "cluster": api.cluster}],
        "users": [{"name": "wrong", "user": {"token": "wrong"}}, {"name": "right", "user": {"token": api.token}}],
    }
    (tmp_path / "config").write_text(yaml.safe_dump(config))
    (tmp_path / "ca").write_bytes(base64.b64decode(api.cluster["certificate-authority-data"]))
    env = {"KUBECONFIG": str(tmp_path / "config")}
    assert explain("--context=right", "--request-timeout=30", env=env) == found
    assert explain("--cluster=right", "--user=right", "-n", space, env=env) == found
    assert explain("--cluster=right", "--token", api.token, "-n", space, env=env) == found
    assert "HTTP 401" in explain("--context=right", "--user=wrong", env=env)
    assert 'no context named "other"' in explain("--context=other", env=env)
    direct = ["-s", api.cluster["server"], "--token", api.token, "-n", space]
    assert explain(*direct, "--certificate-authority", tmp_path / "ca") == explain(*direct, "--insecure-skip-tls-verify") == found
    assert "certificate" in explain(*direct)
    assert explain(*direct, env={"SSL_CERT_FILE": str(tmp_path / "ca")}) == found


def test_impersonation_names_who_lacks_a_right(api, space, found, tmp_path):
    assert 'User "eve" cannot list resource "pods"' in explain("--kubeconfig", api.kubeconfig, "--as=eve")
    assert explain("--kubeconfig", api.kubeconfig, "-n", space, "--as=eve", "--as-group=a", "--as-group=system:masters") == found
    config = api.write_kubeconfig(tmp_path / "config", token=api.token, **{"as": "mallory", "as-user-extra": {"example.com/why": ["test"]}})
    assert 'User "mallory"' in explain("--kubeconfig", config)
    assert "also name a user" in explain("--kubeconfig", api.kubeconfig, "--as-group=a")
    assert "line break" in explain("--kubeconfig", api.kubeconfig, "--as=a\nImpersonate-Group: b")


def test_the_file_at_home_beats_a_pods_account(api, space, found, tmp_path):
    (tmp_path / ".kube").mkdir()
    api.write_kubeconfig(tmp_path / ".kube/config", namespace=space, token=api.token)
    assert explain(env={"HOME": str(tmp_path), "KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(api.cluster["server"].rsplit(":", 1)[1])}) == found


def test_a_token_beats_a_plugin_and_stands_in_for_its_missing_file(api, space, found, tmp_path):
    config = api.write_kubeconfig(tmp_path / "config", namespace=space, token=api.token, tokenFile="absent", exec=plugin(tmp_path, "token=wrong"))
    assert explain("--kubeconfig", config) == found


def test_a_plugin_can_prompt_and_gets_its_extension(api, space, found, tmp_path):
    cluster = api.cluster | {"extensions": [{"name": "client.authentication.k8s.io/exec", "extension": {"audience": "ours"}}]}
    settings = plugin(tmp_path, f'echo "$KUBERNETES_EXEC_INFO" >{tmp_path}/info; echo "Enter the code" >&2; read token', interactiveMode="Always", provideClusterInfo=True)
    config = api.write_kubeconfig(tmp_path / "config", cluster, space, exec=settings)
    ours, theirs = pty.openpty()
    os.write(ours, api.token.encode() + b"\n")
    result = binary.run("explain", "web", "--kubeconfig", config, stdin=theirs)
    os.close(ours)
    os.close(theirs)
    assert result.stdout.startswith(found) and result.stderr == "Enter the code\n"
    spec = json.loads((tmp_path / "info").read_text())["spec"]
    assert (spec["interactive"], spec["cluster"]["config"]) == (True, {"audience": "ours"})
    assert "needs a terminal" in explain("--kubeconfig", config, stdin=subprocess.DEVNULL)


@pytest.fixture
def listener():
    """Stands in for a proxy or a server. It keeps the first bytes of each request, and connects nowhere."""
    heard = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            first = self.request.recv(4096)
            if first[:1] == b"\x05":
                self.request.send(b"\x05\x00")
                first = self.request.recv(4096)
            heard.append(first)

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"127.0.0.1:{server.server_address[1]}", heard
        server.shutdown()


def test_proxies_follow_gos_rules(api, listener, tmp_path):
    address, heard = listener

    def first_bytes(env=None, **cluster):
        heard.clear()
        explain("--kubeconfig", api.write_kubeconfig(tmp_path / "config", {"server": "https://api.localhost:6443"} | cluster, token="any"), env=env)
        return heard[0]

    assert b"api.localhost" in first_bytes(**{"proxy-url": f"socks5://{address}"})
    assert first_bytes({"NO_PROXY": "*"}, **{"proxy-url": f"http://{address}", "tls-server-name": "other"}).startswith(b"CONNECT api.localhost:6443")
    assert f"Host: {address}\r\n".encode() in first_bytes({"ALL_PROXY": f"socks5://{address}"}, server=f"http://{address}", **{"tls-server-name": "other"})


def test_a_long_list_shows_its_progress_only_on_a_terminal(api, space):
    for number in range(501):
        api.create(pod(f"p{number}", namespace=space))
    command = ["pods", "-n", space, "--kubeconfig", api.kubeconfig]
    ours, theirs = pty.openpty()
    subprocess.run([binary.BINARY, *command], stdout=subprocess.DEVNULL, stderr=theirs, env=binary.ENVIRONMENT, check=True)
    assert b"listing pods: 500\r\x1b[K" in os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert binary.run(*command).stderr == ""


def test_a_watch_keeps_the_objects_from_standard_input():
    watch = subprocess.Popen([binary.BINARY, "quotas", "-w", "--objects=-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=binary.ENVIRONMENT)
    with pytest.raises(subprocess.TimeoutExpired):
        watch.communicate(json.dumps(resource_quota("a", "team", {"cpu": "1"})), timeout=5)
    watch.terminate()
    printed, warned = watch.communicate()
    assert (printed.count("ResourceQuota/a/team"), warned) == (1, "")


@pytest.mark.parametrize("command", [["withdraw", "--all"], ["check"], ["capture", "-"]])
def test_a_namespace_is_refused_where_it_would_limit_nothing(command):
    assert "--namespace does not work" in binary.run(*command, "-n", "a").stderr
