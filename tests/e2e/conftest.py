import itertools
import tarfile

import pytest

from harness import MI, TOP, require
from harness.api import LEASE
from harness.binary import QUICK, Daemon
from harness.certificates import Certificates
from harness.control_plane import ControlPlane
from harness.host import RUNNING, Burner, Counters, write_cgroup
from harness.node import Node
from harness.objects import container, pod
from harness.proxy import Proxy
from harness.town import Town

NUMBERS = itertools.count(1)


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """Shared by the tests of one file, each of which has nodes and namespaces of its own."""
    require("etcd", "kube-apiserver", "kubectl")
    with ControlPlane(tmp_path_factory.mktemp("api")) as plane:
        plane.install()
        yield plane


@pytest.fixture(scope="module")
def town(api, tmp_path_factory):
    built = Town(api, tmp_path_factory.mktemp("town"))
    try:
        yield built.build()
    finally:
        built.stop()


@pytest.fixture
def space(api):
    return api.add_namespace(f"space-{next(NUMBERS)}")


@pytest.fixture
def new_node(tmp_path):
    nodes = []

    def make(**settings):
        nodes.append(Node(tmp_path, f"node-{next(NUMBERS)}", **settings))
        return nodes[-1]

    yield make
    for node in nodes:
        node.stop_kubelet()


@pytest.fixture
def node(new_node):
    return new_node()


@pytest.fixture
def live_node(api, node):
    api.register(node.name)
    return node.start_kubelet()


@pytest.fixture
def start(tmp_path):
    """Starts daemons. Each must exit cleanly on SIGTERM, unless the test killed it."""
    daemons = []

    def launch(*arguments, **options):
        daemons.append(Daemon(tmp_path / f"daemon-{len(daemons)}.log", *arguments, **options))
        return daemons[-1]

    yield launch
    codes = [daemon.stop() for daemon in daemons]
    for daemon in daemons:
        print(daemon.log)
    assert set(codes) <= {0, -9}


@pytest.fixture
def proxy(api, tmp_path):
    between = Proxy(api)
    between.kubeconfig = api.write_kubeconfig(tmp_path / "proxied.kubeconfig", {"server": between.url})
    yield between
    between.stop()


@pytest.fixture
def certificates(tmp_path):
    return Certificates(tmp_path)


@pytest.fixture
def burner():
    running = Burner()
    yield running
    running.stop()


@pytest.fixture
def counters(node):
    running = Counters(node.root, node.online)
    yield running
    running.stop()


@pytest.fixture
def disturbed(node, counters):
    """A node whose pinned pod shares its CPU with a service and a disk."""
    counters.run(node, pod("pinned", container(cpu="1")) | {"status": {"containerStatuses": RUNNING}}, 4, 0.5, main={"cpus": [4]})
    write_cgroup(service := node.cgroups / "system.slice/loop.service")
    counters.tasks[service] = 4, 0.4
    counters.interrupts[36, "nvme0q3"] = 4, 800
    return node


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    """The flags that replay the lab node with scenarios/mixed-node.yaml on it."""
    folder = tmp_path_factory.mktemp("recording")
    with tarfile.open(TOP / "tests/data/mixed-node.tar.gz") as archive:
        archive.extractall(folder)
    sources = ["--podresources-socket", folder / "podresources", "--objects", folder / "objects.json"]
    return ["--root", folder / "root", "--node-name", "node-1", *sources]


@pytest.fixture
def serve():
    """Serves JSON by path, as the kubelet's own port does. A number is a status to fail with. Returns the URL."""
    servers = []

    def launch(documents):
        servers.append(Proxy(None))
        servers[-1].intercept = lambda _, path: (reply, "no") if isinstance(reply := documents.get(path, 404), int) else (200, reply)
        return servers[-1].url

    yield launch
    for server in servers:
        server.stop()


@pytest.fixture
def busy_node(api, new_node, start, burner):
    """Makes a node whose pods use so many CPUs each, and starts its agent. `busy` has their cgroups."""

    def make(pods, *flags, prepare=lambda node: None):
        node = new_node().start_kubelet()
        api.register(node.name)
        node.busy = [node.add_cgroup(node.admit(api.start_pod(spec, node.name)), memory=10 * MI) for spec, _ in pods]
        prepare(node)
        burner.demands.update(zip(node.busy, (cpus for _, cpus in pods)))
        node.start_agent = lambda *more: start(*node.flags, "--kubeconfig", api.agent_kubeconfig, *QUICK, *more)
        node.agent = node.start_agent(*flags)
        return node

    return make


@pytest.fixture
def start_aggregator(api, start):
    # An earlier test may have killed its leader.
    api.request("DELETE", LEASE)
    return lambda *flags: start("aggregate", "--kubeconfig", api.aggregator_kubeconfig, *QUICK, *flags)
