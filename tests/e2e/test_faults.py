"""After each fault the figures are right again without a restart, and none that was sent meanwhile was false."""

import contextlib
import glob
import itertools
import shutil
import signal
import socket
import threading
import time
from pathlib import Path

import grpc
import pytest

from harness import MI, binary, eventually, protobuf, throughout
from harness.api import OWN, TOPOLOGIES, load
from harness.host import cpu_list, overwrite, write, write_cgroup
from harness.objects import manifest
from harness.world import World

pytestmark = pytest.mark.threads


@pytest.fixture
def new_world(api, live_node, space, proxy, start, request):
    """Without the timer, so that recovery cannot be a matter of waiting for it."""
    worlds = []

    def make(*flags, **options):
        world = World(api, live_node, space, proxy, request.node.name)
        world.agent = start(*live_node.flags, "--kubeconfig", proxy.kubeconfig, "--interval=0s", "--usage-interval=200ms", *flags, **options)
        world.settles()
        world.churns()
        worlds.append(world)
        return world

    yield make
    for world in worlds:
        assert world.agent.process.poll() is None


@pytest.fixture
def world(new_world):
    return new_world()


@contextlib.contextmanager
def outlives(world):
    yield
    world.settles()
    world.churns()
    eventually(world.agent.is_ready)
    assert world.falsehoods() == []


@contextlib.contextmanager
def gate():
    """An event for stand-ins to hang on, which is set at the end."""
    opened = threading.Event()
    try:
        yield opened
    finally:
        opened.set()


def test_the_record_notices_a_false_figure(world):
    world.node.checkpointed = {uid: {"main": held["main"]} for uid, held in world.node.checkpointed.items()}
    world.node.checkpoint()
    eventually(world.falsehoods)


@pytest.mark.parametrize("socket_stays", [True, False])
def test_the_kubelet_goes_and_comes_back_empty_on_a_new_socket(world, socket_stays):
    node = world.node
    with outlives(world):
        node.stop_kubelet()
        socket_stays or node.socket.unlink()
        eventually(world.agent.is_ready, False)
        allocatable, listed = node.allocatable, node.listed
        node.allocatable, node.listed = {"cpus": []}, {}
        node.start_kubelet()
        world.agent.logs("still starting")
        node.allocatable = allocatable
        time.sleep(1.5)
        node.listed = listed


def test_the_kubelet_hangs_and_use_is_still_reported(world, api, burner):
    node, honest = world.node, world.node.tamper
    folder = node.add_cgroup(node.objects[0], memory=MI)
    with outlives(world), gate() as opened:
        node.tamper = lambda reply, _: opened.wait() and reply
        world.allocate()
        for megabytes in (100, 200, 400):
            write(folder / "memory.current", megabytes * MI)
            eventually(lambda: api.get(f"{OWN}/nodeusages/{node.name}")["spec"]["pods"][0]["memory"], f"{megabytes}Mi")
        world.agent.logs("no answer within 5 s")
        assert world.agent.get("/healthz")[0] == 200
        node.tamper = honest


def test_configz_hangs_and_holds_up_no_change(new_world):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        world = new_world(f"--kubelet-config-uri=http://127.0.0.1:{mute.getsockname()[1]}/configz")
        # A scan that waited for it would last as long as its timeout.
        with outlives(world):
            assert world.agent.metrics()["scan_duration_seconds"] < 5


@pytest.mark.parametrize(
    "tamper, cause",
    [
        (lambda _, context: context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "rejected by rate limit"), "rate limit"),
        (lambda reply, _: reply[:-3], "truncated"),
    ],
    ids=["rate limit", "truncated"],
)
def test_the_kubelet_answers_badly_for_a_while(world, tamper, cause):
    honest, world.node.tamper = world.node.tamper, tamper
    with outlives(world):
        world.allocate()
        world.agent.logs(cause)
        world.node.tamper = honest


def test_the_kubelet_limits_every_other_call_and_that_is_no_failure(world):
    calls = itertools.count()
    world.node.tamper = lambda reply, context: reply if next(calls) % 2 else context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "")
    with outlives(world):
        world.churns()
    assert "podresources:" not in world.agent.log


def test_the_kubelet_sends_16_mib(world):
    padding = protobuf.field(99, bytes(16 * MI))
    with outlives(world):
        world.node.tamper = lambda reply, _: padding + reply


@pytest.mark.parametrize("file", ["cpu_manager_state", "memory_manager_state"])
@pytest.mark.parametrize("spoil", [lambda text: text[: len(text) // 2], lambda _: "", lambda _: '{"policyName": "future"}'], ids=["half", "empty", "unknown"])
def test_a_checkpoint_is_spoilt(world, file, spoil):
    path = world.node.state / file
    with outlives(world):
        path.write_text(spoil(path.read_text()))
        world.agent.logs("checkpoint-unreadable")
        world.node.checkpoint, checkpoint = lambda: None, world.node.checkpoint
        world.churns()
        world.node.checkpoint = checkpoint
        checkpoint()


def test_inotify_overflows(world):
    # Its pod is known already, so that only the lost event could tell of the allocation.
    waiting = world.create("waiting")
    time.sleep(1)
    with outlives(world):
        world.agent.process.send_signal(signal.SIGSTOP)
        try:
            for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 2):
                (world.node.state / "noise").touch()
                (world.node.state / "noise").unlink()
            world.allocate(waiting)
        finally:
            world.agent.process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize(
    "answer",
    [(401, {}), (403, {}), (409, {}), (410, {}), (429, {}, {"Retry-After": "1"}), (503, "<html>")],
    ids=lambda answer: str(answer[0]),
)
def test_the_api_server_refuses_everything_for_a_while(world, proxy, answer):
    with outlives(world):
        before = len(proxy.requests)
        proxy.intercept = lambda *_: answer
        world.allocate()
        proxy.cut_watches()
        eventually(lambda: len(proxy.requests) > before + 8)
        world.release()
        proxy.intercept = lambda *_: None


def test_the_api_server_is_slow(world, proxy):
    with outlives(world):
        proxy.intercept = lambda *_: time.sleep(2)
        for _ in range(4):
            world.change()
        world.settles()
        proxy.intercept = lambda *_: None


def test_a_write_gets_no_answer_and_scans_go_on(world, proxy):
    with outlives(world), gate() as opened:
        hung = []
        proxy.intercept = lambda method, path: method == "PATCH" and TOPOLOGIES in path and not hung and (hung.append(1), opened.wait(), (500, {}))[-1]
        world.change()
        eventually(lambda: hung)
        world.change()
        free = [int(zone.split("/")[2]) for zone in world.truth()[0]]
        eventually(lambda: [world.agent.metrics()[f'zone_available_cores{{zone="{zone}",resource="cpu"}}'] for zone in (0, 1)], free)
        world.settles()


def test_the_watches_go_silent(world, proxy):
    world.allocate()
    world.settles()
    with outlives(world):
        proxy.mute_watches()
        checkpointed = dict(world.node.checkpointed)
        world.release()
        # The entry stays, so only the pod's deletion can end the holding.
        world.node.checkpointed, current = checkpointed, world.node.checkpointed
        world.node.checkpoint()
        world.settles()
        world.node.checkpointed = current


def test_the_api_server_is_down(world, api):
    waiting = world.create("waiting")
    with outlives(world):
        api.run("stop-api")
        try:
            world.allocate(waiting)
            eventually(world.agent.is_ready, False)
        finally:
            api.run("start-api")


def test_the_crd_is_removed_and_restored(world, api):
    (crd,) = load("deploy/crds/noderesourcetopologies.yaml")
    with outlives(world):
        api.delete(crd)
        try:
            world.change()
            world.agent.logs("CRD is not installed")
        finally:
            api.create(crd)


def test_the_node_registers_again(world, api):
    with outlives(world):
        api.delete(manifest("v1", "Node", world.node.name))
        world.agent.logs("the Node has been deleted")
        world.change()
        uid = api.register(world.node.name)["metadata"]["uid"]
        eventually(lambda: api.topology(world.node.name)["metadata"]["ownerReferences"][0]["uid"], uid)


def test_a_cpu_goes_offline_and_comes_back(world):
    cpu = world.random.choice(sorted({1, 2, 3, 4, 5} - set(world.running)))
    with outlives(world):
        for world.offline in ({cpu}, set()):
            world.note()
            overwrite(world.node.root / "sys/devices/system/cpu/online", cpu_list(set(range(8)) - world.offline))
            world.settles()


def test_huge_pages_are_resized(world):
    with outlives(world):
        world.huge_pages = 2 * world.random.randrange(1, 30)
        world.note()
        overwrite(world.node.root / "sys/devices/system/node/node0/hugepages/hugepages-2048kB/nr_hugepages", world.huge_pages // 2)


def test_cgroups_churn(world):
    def churn():
        for number in itertools.takewhile(lambda _: not opened.is_set(), itertools.count()):
            folder = world.node.cgroups / f"kubepods/burstable/pod{number % 7}"
            shutil.rmtree(folder) if folder.exists() else write_cgroup(folder / "container")

    with outlives(world):
        with gate() as opened:
            thread = threading.Thread(target=churn)
            thread.start()
            world.churns(8)
            throughout(lambda: world.agent.metrics()['source_up{source="cgroups"}'], 1, 2)
        thread.join()


@pytest.mark.release
@pytest.mark.parametrize("step", ["+2d", "-2d"])
def test_the_clock_steps(new_world, tmp_path, api, monkeypatch, step):
    write(tmp_path / "clock", "+0")
    (library,) = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    settings = {"FAKETIME_TIMESTAMP_FILE": str(tmp_path / "clock"), "FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
    monkeypatch.setattr(binary, "BINARY", binary.BINARY + "_shared_libc")
    world = new_world("--report-interval=200ms", env=settings | {"LD_PRELOAD": library, "FAKETIME_FORCE_MONOTONIC_FIX": "0"})

    def reported_on():
        return api.get(f"{OWN}/nodeusages/{world.node.name}")["spec"]["reportedAt"][:10]

    before = eventually(reported_on)
    with outlives(world):
        write(tmp_path / "clock", step)
        eventually(lambda: reported_on() != before)


def test_metrics_clients_never_read(world):
    host, port = world.agent.address.split(":")
    with outlives(world), contextlib.ExitStack() as clients:
        for _ in range(20):
            client = clients.enter_context(socket.socket())
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            client.connect((host, int(port)))
            client.sendall(b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n" * 200)
        world.churns()
        assert world.agent.is_ready()
