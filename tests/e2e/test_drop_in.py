"""The binary under the names of the two other exporters, with their command lines and replicas of their roles."""

import json
import ssl
import time
import urllib.request

import pytest
import yaml

from harness import attributes, binary, eventually, series, throughout, triples
from harness.api import OWN, TOPOLOGIES, path_of
from harness.control_plane import free_ports
from harness.host import write
from harness.objects import container, manifest, pod

NFD, RTE = "nfd-topology-updater", "resource-topology-exporter"
NRT = "topology.node.k8s.io/noderesourcetopologies"
ROLES = {
    "nfd-0.18": {NRT: "create get update", "/nodes": "get list", "/nodes/proxy": "get", "/pods": "get", "/namespaces": "get"},
    "nfd-0.19": {NRT: "create get update", "/nodes": "get list", "/nodes/configz": "get", "/pods": "get list watch"},
    "nfd-next": {NRT: "create patch", "/nodes": "get list", "/nodes/configz": "get", "/pods": "get list watch"},
    "rte-0.24": {NRT: "create update get list", "/nodes": "list watch", "/pods": "get", "/pods/status": "update"},
    "rte-0.25": {NRT: "create update get list patch", "/nodes": "list watch", "/pods": "get", "/pods/status": "update"},
}
EMPTY = ["4/3/3", "4/4/4"]


@pytest.fixture(scope="module")
def roles(api):
    """A kubeconfig for each."""
    return {name: api.add_account(name.replace(".", "-"), rules) for name, rules in ROLES.items()}


@pytest.fixture
def nfd(live_node, start, roles):
    """With the arguments of its Helm chart, for a host whose folders are elsewhere."""

    def launch(*more, role="nfd-0.19", env=None, program=start):
        arguments = [f"-podresources-socket={live_node.socket}", "-sleep-interval=60s", "-watch-namespace=*", "-port=0"]
        arguments += [f"-kubelet-config-uri=file://{live_node.state}/config.yaml", "-kubelet-state-dir", live_node.state]
        arguments += ["-kubeconfig", roles[role], "-root", live_node.root]
        return program(*arguments, *more, name=NFD, env={"NODE_NAME": live_node.name} | (env or {}))

    return launch


@pytest.fixture
def rte(live_node, start, roles, tmp_path):
    """With the arguments of its own manifest, and a sysfs that is mounted under another name."""
    (live_node.root / "sys").rename(tmp_path / "host-sys")

    def launch(*more, role="rte-0.25", env=None, program=start):
        arguments = ["--dump-config=.log", "--sleep-interval=60s", "--metrics-mode=http", "--metrics-want-cli-auth=false"]
        arguments += [f"--sysfs={tmp_path}/host-sys", f"--kubelet-config-file={live_node.state}/config.yaml"]
        arguments += [f"--podresources-socket=unix://{live_node.socket}", f"--notify-file={tmp_path}/notify"]
        arguments += ["--kubeconfig", roles[role], "--metrics-ip=127.0.0.1", "--metrics-port=0"]
        return program(*arguments, *more, name=RTE, env={"NODE_NAME": live_node.name, "TMPDIR": str(tmp_path)} | (env or {}))

    return launch


def pin(api, node, space, name="pinned", cpus=(4, 5)):
    running = api.start_pod(pod(name, container(cpu=str(len(cpus)), memory="1Gi"), namespace=space), node.name)
    return node.admit(running, main={"cpus": list(cpus)})


def leave_peers_object(api, node, space):
    """With all that either exporter leaves behind: another owner, a stale fingerprint, and wrong figures."""
    annotations = {"topology.node.k8s.io/fingerprint": "pfp0v001aa", "k8stopoawareschedwg/rte-update": "periodic", "team": "kept"}
    zone = {"name": "node-0", "type": "Node", "resources": [{"name": "cpu", "capacity": "9", "allocatable": "9", "available": "9"}]}
    theirs = manifest("topology.node.k8s.io/v1alpha2", "NodeResourceTopology", node.name, annotations=annotations, zones=[zone])
    uid = api.get(f"/api/v1/namespaces/{space}")["metadata"]["uid"]
    theirs["metadata"]["ownerReferences"] = [{"apiVersion": "v1", "kind": "Namespace", "name": space, "uid": uid}]
    return api.must("POST", TOPOLOGIES + "?fieldManager=the-peer", theirs)


@pytest.mark.parametrize("is_there", [True, False], ids=["take-over", "create"])
@pytest.mark.parametrize("role", ROLES)
def test_it_publishes_under_each_role_and_takes_the_object_over_in_place(api, live_node, space, request, role, is_there):
    theirs = is_there and leave_peers_object(api, live_node, space)
    agent = request.getfixturevalue(role[:3])(role=role)
    eventually(lambda: triples(api.topology(live_node.name)), EMPTY)
    # An init container's CPU shows that the checkpoints were found.
    running = api.start_pod(pod("pinned", container(cpu="2", memory="1Gi"), namespace=space), live_node.name)
    live_node.admit(running, unlisted={"init": {"cpus": [6]}}, main={"cpus": [4, 5]})
    eventually(lambda: triples(api.topology(live_node.name)), ["4/3/3", "4/4/1"])
    eventually(agent.is_ready)

    ours = api.topology(live_node.name)
    assert [owner["kind"] for owner in ours["metadata"]["ownerReferences"]] == ["Node"]
    assert attributes(ours)["topologyManagerPolicy"] == "single-numa-node"
    assert attributes(ours)["nodeTopologyPodsFingerprintMethod"] == ("all" if role < "rte" else "with-exclusive-resources")
    if theirs:
        assert (ours["metadata"]["uid"], ours["metadata"]["annotations"]) == (theirs["metadata"]["uid"], {"team": "kept"})
    assert "nodeusages" not in agent.log and not api.get(f"{OWN}/nodeusages/{live_node.name}")


def test_shadow_writes_nothing_even_where_it_must_patch_to_read(api, live_node, space, nfd):
    theirs = leave_peers_object(api, live_node, space)
    nfd("-shadow", role="nfd-next").logs("node-0 cpu available: theirs 9, ours 3")
    assert api.topology(live_node.name) == theirs


def test_nfd_serves_its_port_health_path_and_metrics(live_node, nfd):
    (port,) = free_ports(1)
    agent = nfd("--port", port, "-v=4", "-logtostderr", "--skip_headers=false")
    eventually(agent.is_ready)
    assert (agent.address, agent.get("/healthz")[0]) == (f"127.0.0.1:{port}", 200)
    (started,) = [value for name, value in agent.metrics().items() if name.startswith("nfd_topology_updater_build_info{version=")]
    assert started == pytest.approx(time.time(), abs=120)
    assert "no effect: -v, -logtostderr, -skip_headers" in agent.log
    before = agent.metrics()["nfd_topology_updater_scan_errors_total"]
    live_node.stop_kubelet()
    live_node.checkpoint()
    eventually(lambda: agent.metrics()["nfd_topology_updater_scan_errors_total"] > before)


def test_nfd_reads_its_exclude_list(api, live_node, nfd, tmp_path):
    write(tmp_path / "nfd.conf", yaml.safe_dump({"excludeList": {"*": ["memory"], live_node.name: ["hugepages-2Mi"], "other": ["cpu"]}}))
    nfd("-config", tmp_path / "nfd.conf", "-pods-fingerprint=false")
    topology = eventually(lambda: api.topology(live_node.name))
    assert [resource["name"] for resource in topology["zones"][0]["resources"]] == ["cpu"]
    assert "nodeTopologyPodsFingerprint" not in attributes(topology)


def test_nfd_counts_one_namespace_if_told_to(api, live_node, space, nfd):
    pin(api, live_node, space)
    pin(api, live_node, "default", live_node.name, [6])
    nfd("-watch-namespace", space)
    eventually(lambda: triples(api.topology(live_node.name)), ["4/3/3", "4/4/2"])


def test_nfd_without_a_state_folder_goes_by_podresources(api, live_node, space, nfd):
    agent = nfd("-kubelet-state-dir=")
    eventually(agent.is_ready)
    live_node.admit(api.start_pod(pod("a", namespace=space), live_node.name), unlisted={"init": {"cpus": [6]}}, main={"cpus": [4]})
    eventually(lambda: triples(api.topology(live_node.name)), ["4/3/3", "4/4/3"])
    agent.logs("checkpoint-unreadable")


def test_nfd_asks_configz_at_the_nodes_address_with_its_token(api, live_node, nfd, certificates, tmp_path):
    write(tmp_path / "token", "for-the-kubelet\n")
    with certificates.serve({"kubeletconfig": {"topologyManagerPolicy": "restricted"}}) as kubelet:
        flags = ["-kubelet-config-uri=", "-kubelet-port", kubelet.server_port, "-api-auth-token-file", tmp_path / "token"]
        nfd(*flags, env={"NODE_ADDRESS": "127.0.0.1"})
        eventually(lambda: attributes(api.topology(live_node.name))["topologyManagerPolicy"], "restricted")
        assert kubelet.requests == [("/configz", "Bearer for-the-kubelet")]


@pytest.mark.parametrize("peer", ["nfd", "rte"])
def test_oneshot_exits_after_the_write_and_no_publish_makes_none(api, live_node, request, peer):
    launch = request.getfixturevalue(peer)
    assert launch("-oneshot", "-no-publish", program=binary.run).returncode == 0
    assert not api.topology(live_node.name)
    assert launch("-oneshot", program=binary.run).returncode == 0
    assert triples(api.topology(live_node.name)) == EMPTY


@pytest.mark.parametrize("name, flags", [(NFD, []), (RTE, []), (RTE, ["--sysfs=/host-sys"])])
def test_an_explicit_root_means_its_sys_under_every_name(node, name, flags):
    dump = binary.dump(*node.start_kubelet().flags, *flags, name=name)
    assert triples(dump["nodeResourceTopology"]) == EMPTY
    assert attributes(dump["nodeResourceTopology"])["topologyManagerPolicy"] == "single-numa-node"


@pytest.mark.parametrize(
    "name, arguments, said",
    [
        (NFD, ["-grpc-health=8082"], "-grpc-health: there is no gRPC health service"),
        (NFD, ["-sleep-intervall=1s"], 'the nearest is "sleep-interval"'),
        (NFD, ["-sleep-interval=1"], '-sleep-interval: "1" is not a duration'),
        (NFD, ["-oneshot", "false"], 'unexpected argument "false"'),
        (NFD, ["-oneshot=perhaps"], "-oneshot: "),
        (NFD, ["-port=http"], "-port: "),
        (NFD, ["-port"], "-port needs a value"),
        (RTE, ["--podresources-socket=fake:///replies"], "-podresources-socket: fake://"),
        (RTE, ["--pods-fingerprint-method=some"], "-pods-fingerprint-method: "),
        (RTE, ["--topology-manager-policy=strict", "--topology-manager-scope=pod"], "-topology-manager-policy: "),
        (RTE, ["--metrics-mode=grpc"], "-metrics-mode: "),
        (RTE, ["--metrics-mode=httptls", "--metrics-certs-dir=/nonexistent"], "/nonexistent/tls.crt"),
        (RTE, ["--metrics-mode=httptls", "--metrics-tls-cipher-suites=TLS_ROT13"], "TLS_ROT13"),
        (RTE, ["--podreadiness"], "-podreadiness: REFERENCE_NAMESPACE"),
        (RTE, ["/etc/rte", "/etc/other"], "/etc/other"),
    ],
)
def test_what_is_bad_or_cannot_be_honoured_is_refused_by_name(node, name, arguments, said):
    result = binary.run(*node.flags, *arguments, name=name)
    assert result.returncode == 2 and said in result.stderr.splitlines()[-1]


def test_nfd_exits_1_without_a_way_to_the_kubelets_configuration():
    result = binary.run(name=NFD)
    assert result.returncode == 1 and "NODE_ADDRESS" in result.stderr


@pytest.mark.parametrize("name", [NFD, RTE])
def test_version_and_help_answer_in_go_syntax(name):
    assert binary.run("-version", name=name).stdout.startswith("nodeledger 0.")
    assert "--root" in binary.run("-h", name=name).stdout


def test_rte_takes_files_in_order_then_variables_for_what_is_empty_then_flags(tmp_path):
    daemon = tmp_path / "daemon/config.yaml"
    write(daemon, "topologyExporter: {sleepInterval: 5000000000, metricsPort: 0, notifyFilePath: /a, metricsTLS: {keyFile: k}}")
    write(daemon.with_name("config.yaml.d") / "1.yaml", "topologyExporter: {notifyFilePath: /b}\nnrtUpdater: {hostname: b, noPublsh: true}")
    write(daemon.with_name("config.yaml.d") / "2.yaml", "topologyExporter: {notifyFilePath: /c}")
    env = {"METRICS_PORT": "1234", "METRICS_ADDRESS": "127.0.0.9", "PFP_STATUS_FILE": "/pfp"}
    result = binary.run("--hostname=flag", "--dump-config=.andexit", tmp_path, name=RTE, env=env)
    config = yaml.safe_load(result.stdout)
    expected = {"sleepInterval": "5000000000ns", "notifyFilePath": "/c", "metricsPort": 1234, "metricsAddress": "0.0.0.0"}
    assert expected.items() <= config["topologyExporter"].items()
    assert (config["topologyExporter"]["metricsTLS"]["keyFile"], config["nrtUpdater"]["hostname"]) == ("k", "flag")
    assert config["resourceMonitor"]["podSetFingerprintStatusFile"] == "/pfp"
    assert config["global"]["verbose"] == 2
    assert 'the nearest is "nrtUpdater.noPublish"' in result.stderr


def test_rte_honours_its_config_files(api, live_node, space, rte, tmp_path):
    pin(api, live_node, space)
    pin(api, live_node, space, "installer-7", [6])
    monitor = {"exposeTiming": True, "refreshNodeResources": True, "podSetFingerprintStatusFile": f"{tmp_path}/pods.json"}
    daemon = {"global": {"verbose": 6, "debug": True}, "resourceMonitor": monitor, "topologyExporter": {"addNRTOwnerEnable": False}}
    extra = {
        "kubelet": {"topologyManagerPolicy": "restricted", "topologyManagerScope": "pod"},
        "resourceExclude": {live_node.name: ["memory"]},
        "podExclude": [{"namespacePattern": "space-*", "namePattern": "installer-[0-9]"}],
    }
    write(tmp_path / "etc/daemon/config.yaml", yaml.safe_dump(daemon))
    write(tmp_path / "etc/extra/config.yaml", yaml.safe_dump(extra))
    agent = rte(tmp_path / "etc")
    topology = eventually(lambda: api.topology(live_node.name))
    assert (triples(topology), triples(topology, "memory")) == (["4/3/3", "4/4/2"], [None, None])
    assert (topology["topologyPolicies"], topology["metadata"].get("ownerReferences")) == (["RestrictedPodLevel"], None)
    assert topology["metadata"]["annotations"]["k8stopoawareschedwg/update-interval"] == "60s"
    status = eventually(lambda: json.loads((tmp_path / "pods.json").read_text()))
    assert status["pods"] == [{"Namespace": space, "Name": "pinned"}]
    assert status["fingerprintComputed"] == attributes(topology)["nodeTopologyPodsFingerprint"]
    # Only the published object overlooks the excluded pod.
    assert agent.metrics()['zone_available_cores{zone="1",resource="cpu"}'] == 1
    throughout(lambda: api.topology(live_node.name), topology, 1)


def test_rte_sets_its_pods_readiness_conditions(api, live_node, space, rte):
    gates = ["NodeTopologyUpdated", "PodresourcesFetched"]
    others = [{"type": "Initialized", "status": "True"}]
    own = api.start_pod(pod("rte", namespace=space, readinessGates=[{"conditionType": gate} for gate in gates]), "elsewhere", conditions=others)

    def conditions():
        return sorted((each["type"], each.get("reason", each["status"])) for each in api.get(path_of(own))["status"]["conditions"])

    agent = rte(env={"REFERENCE_NAMESPACE": space, "REFERENCE_POD_NAME": "rte", "REFERENCE_CONTAINER_NAME": "shared-pool-container"})
    ready = [(name, "True") for name in ["Initialized", *gates]]
    eventually(conditions, ready)
    live_node.stop_kubelet()
    eventually(conditions, [("Initialized", "True"), (gates[0], "UpdateFailed"), (gates[1], "ScanFailed")])
    assert agent.metrics()[f'rte_podresource_api_call_failures_total{{node="{live_node.name}",function_name="get_allocatable_resources"}}'] > 0
    live_node.start_kubelet()
    eventually(conditions, ready)


def test_rte_scans_when_its_notify_file_is_touched_and_counts_that(api, live_node, rte, tmp_path):
    agent = rte()
    eventually(agent.is_ready)
    live_node.listed["default", "unwritten"] = {"main": {"cpus": [7]}}
    (tmp_path / "notify").touch()
    eventually(lambda: triples(api.topology(live_node.name)), ["4/3/3", "4/4/3"])
    node = f'node="{live_node.name}"'
    eventually(lambda: agent.metrics()[f'rte_noderesourcetopology_writes_total{{{node},operation="update",trigger="reactive"}}'], 1)
    text = agent.get("/metrics")[1]
    metrics = series(text)
    assert metrics[f'rte_noderesourcetopology_patch_size_ratio_bucket{{{node},le="+Inf"}}'] == 1
    assert metrics[f'rte_noderesourcetopology_patch_failures_total{{{node},trigger="send_patch"}}'] == 0
    for operation in ("podresources_scan", "node_resource_object_update"):
        assert metrics[f'rte_operation_delay_milliseconds{{{node},operation_name="{operation}",trigger="reactive"}}'] > 0
    assert metrics[f'rte_wakeup_delay_milliseconds{{{node},trigger="reactive"}}'] > 0
    assert "# TYPE rte_noderesourcetopology_patch_size_ratio histogram" in text


def test_rte_keeps_to_a_rate_limit_that_is_given(live_node, rte, tmp_path):
    agent = rte("--max-events-per-second=2")
    eventually(agent.is_ready)
    start, before = time.monotonic(), agent.metrics()["scans_total"]
    for _ in range(40):
        (tmp_path / "notify").touch()
        time.sleep(0.03)
    eventually(lambda: agent.metrics()["scans_total"] > before)
    assert agent.metrics()["scans_total"] - before <= 2 * (time.monotonic() - start) + 2


def test_rte_serves_nothing_by_default(api, live_node, rte):
    agent = rte("--metrics-mode=disabled")
    eventually(lambda: api.topology(live_node.name))
    assert "listening" not in agent.log


def scrape(agent, authority, identity=None, newest=ssl.TLSVersion.TLSv1_3, ciphers="DEFAULT"):
    """None if the handshake fails."""
    context = ssl.create_default_context(cafile=authority.certificate)
    context.maximum_version = newest
    context.set_ciphers(ciphers)
    if identity:
        context.load_cert_chain(identity.certificate, identity.key)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context))
    try:
        return opener.open(f"https://{agent.address}/metrics", timeout=20).read().decode()
    except OSError:
        return None


def test_rte_serves_tls_checks_clients_and_follows_a_new_certificate(rte, certificates):
    server, client, stranger = (certificates.make(name) for name in ("tls", "client", "stranger"))
    flags = ["--metrics-mode=httptls", "--metrics-certs-dir", certificates.folder, "--metrics-want-cli-auth"]
    agent = rte(*flags, "--metrics-tls-min-version=VersionTLS13", env={"SSL_CERT_FILE": str(client.certificate)})
    assert "rte_podresource_api_call_failures_total" in scrape(agent, server, client)
    assert [scrape(agent, server), scrape(agent, server, stranger), scrape(agent, server, client, ssl.TLSVersion.TLSv1_2)] == [None] * 3

    write(server.key, "half of a rotation")
    assert scrape(agent, server, client)
    assert scrape(agent, certificates.make("tls"), client)


def test_rte_keeps_to_its_cipher_suites(rte, certificates):
    server = certificates.make("tls")
    suites = "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_AES_128_GCM_SHA256"
    agent = rte("--metrics-mode=httptls", "--metrics-certs-dir", certificates.folder, "--metrics-tls-cipher-suites", suites)
    ciphers = ["AES256-GCM-SHA384", "CHACHA20-POLY1305", "AES128-GCM-SHA256"]
    answers = [scrape(agent, server, None, ssl.TLSVersion.TLSv1_2, "ECDHE-ECDSA-" + cipher) for cipher in ciphers]
    assert list(map(bool, answers)) == [True, True, False]
    assert scrape(agent, server)


def test_nfds_socket_that_is_mounted_as_a_file_outlives_a_kubelet_restart(api, space, live_node, nfd, tmp_path):
    # Like a file mount, a hard link stays with the old socket.
    (tmp_path / "mounted.sock").hardlink_to(live_node.socket)
    nfd(f"-podresources-socket={tmp_path}/mounted.sock")
    eventually(lambda: triples(api.topology(live_node.name)), EMPTY)
    live_node.stop_kubelet()
    pin(api, live_node.start_kubelet(), space)
    eventually(lambda: triples(api.topology(live_node.name)), ["4/3/3", "4/4/2"])


@pytest.mark.parametrize("flags, named", [([], False), (["--no-pod-metrics=false"], True)])
def test_a_peers_open_port_names_no_pod_unless_asked_to(api, space, live_node, nfd, flags, named):
    pin(api, live_node, space)
    agent = nfd(*flags)
    eventually(agent.is_ready)
    assert (space in agent.get("/metrics")[1]) == named
