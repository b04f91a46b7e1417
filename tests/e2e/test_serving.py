"""No client can fail a probe, or cost more than its share."""

import contextlib
import gzip
import os
import re
import resource
import socket
import time
from pathlib import Path

import pytest

from harness import MI, eventually, series
from harness.objects import container, pod

pytestmark = pytest.mark.threads


@pytest.fixture
def agent(recording, start):
    daemon = start(*recording)
    eventually(daemon.is_ready)
    return daemon


@pytest.fixture
def clients():
    """Opens so many connections, sends each this text, and never reads."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with contextlib.ExitStack() as stack:

        def connect(daemon, count, text, source="127.0.0.1"):
            host, port = daemon.address.split(":")
            links = [stack.enter_context(socket.socket()) for _ in range(count)]
            for link in links:
                link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
                link.bind((source, 0))
                link.connect((host, int(port)))
                link.send(text)
            return links

        yield connect


def fetch(connection, **headers):
    connection.request("GET", "/metrics", headers={name.replace("_", "-"): value for name, value in headers.items()})
    reply = connection.getresponse()
    return reply.getheader("Content-Encoding"), reply.read()


@pytest.mark.parametrize("text", [b"", b"GET /healthz HTTP/1.1\r\nX: ", b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n"], ids=["idle", "slow", "deaf"])
def test_probes_answer_beside_a_thousand_connections(agent, clients, text):
    links = clients(agent, 1000, text)
    for path in ("/healthz", "/readyz") * 3:
        # Nothing but the server can end these connections, since they never fall silent.
        for link in links if text.endswith(b" ") else []:
            with contextlib.suppress(OSError):
                link.send(b"x")
        assert agent.get(path) == (200, "ok\n")
    assert len(os.listdir(f"/proc/{agent.process.pid}/fd")) < 320


def test_probes_answer_beside_a_thousand_handshakes_that_never_begin(api, live_node, start, clients):
    agent = start(*live_node.flags, "--kubeconfig", api.agent_kubeconfig, "--metrics-auth")
    clients(agent, 1000, b"\x16")
    assert agent.get("/healthz") == (200, "ok\n")


def test_a_scraper_keeps_its_connection_even_through_a_flood(agent, clients):
    scraper = agent.connect()
    fetch(scraper)
    kept = scraper.sock
    clients(agent, 1000, b"", source="127.0.0.2")
    assert agent.get("/healthz")[0] == 200
    assert b"nodeledger_ready 1" in fetch(scraper)[1]
    assert kept is not None and scraper.sock is kept


def exchange(agent, request):
    host, port = agent.address.split(":")
    with socket.create_connection((host, int(port)), timeout=20) as link:
        link.sendall(request)
        return link.makefile("rb").read()


@pytest.mark.parametrize(
    "request_, status, body",
    [
        (b"GET /healthz?verbose HTTP/1.0\r\n\r\n", 200, b"ok\n"),
        (b"HEAD /healthz HTTP/1.1\r\nConnection: close\r\n\r\n", 200, b""),
        (b"GET /healthz HTTP/1.1\r\nContent-Length: 3\r\n\r\nabc", 200, b"ok\n"),
        (b"POST /metrics HTTP/1.1\r\nContent-Length: 50000\r\n\r\n" + b"x" * 50000, 405, b"only GET and HEAD are served\n"),
        (b"GET /healthz HTTP/1.1\r\nX: " + b"x" * 40000 + b"\r\n\r\n", 431, b"header limit exceeded\n"),
        (b"\x16\x03\x01\r\n\r\n", 400, b"bad method\n"),
    ],
    ids=["old", "head", "body", "post", "long", "garbage"],
)
def test_an_odd_request_gets_one_whole_reply(agent, request_, status, body):
    header, _, rest = exchange(agent, request_).partition(b"\r\n\r\n")
    assert (int(header.split()[1]), rest) == (status, body)


def test_requests_in_a_row_are_answered_in_order(agent):
    replies = exchange(agent, b"GET /metrics HTTP/1.1\r\n\r\nGET /x HTTP/1.1\r\n\r\nGET /healthz HTTP/1.1\r\nConnection: close\r\n\r\n")
    assert re.findall(rb"^HTTP/1.1 (\d+)", replies, re.M) == [b"200", b"404", b"200"]


def test_a_request_that_never_ends_is_cut_off(agent, clients):
    (link,) = clients(agent, 1, b"GET /healthz HTTP/1.1\r\nX: ")
    with pytest.raises(OSError):
        for _ in range(60):
            link.send(b"x")
            time.sleep(0.5)


@pytest.mark.parametrize("accepted, packed", [("gzip", True), ("br, GZIP;q=0.5", True), ("gzip;q=0", False), ("identity", False)])
def test_a_scrape_is_gzipped_if_it_may_be(agent, accepted, packed):
    encoding, body = fetch(agent.connect(), Accept_Encoding=accepted)
    assert encoding == ("gzip" if packed else None)
    assert series((gzip.decompress(body) if packed else body).decode())["ready"] == 1


@pytest.mark.release
def test_clients_that_do_not_read_share_their_bodies(node, start, clients):
    def resident():
        return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{agent.process.pid}/status").read_text())[1]) * 1024

    node.objects += [pod(f"{number}-{'x' * 200}", container(cpu="1", memory="1Gi"), nodeName=node.name) for number in range(6000)]
    agent = start(*node.one_shot_flags())
    eventually(agent.is_ready)
    size, before = len(agent.get("/metrics")[1]), resident()
    assert size > 4 * MI
    for _ in range(20):
        (link,) = clients(agent, 1, b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n")
        assert link.recv(12) == b"HTTP/1.1 200"
        time.sleep(0.3)
    assert resident() - before < 5 * size


@pytest.mark.release
@pytest.mark.parametrize("limit", [0, 8])
def test_nothing_spins_without_descriptors(api, live_node, start, clients, limit):
    agent = start(*live_node.flags, "--kubeconfig", api.agent_kubeconfig, "--usage-interval=1s")
    eventually(agent.is_ready)
    published = api.topology(live_node.name)
    usual = resource.prlimit(agent.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(agent.process.pid, resource.RLIMIT_NOFILE, (limit, usual[1]))
    clients(agent, 5, b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n")
    live_node.checkpoint()
    before = agent.cpu_seconds()
    time.sleep(4)
    assert agent.cpu_seconds() - before < 0.5
    resource.prlimit(agent.process.pid, resource.RLIMIT_NOFILE, usual)
    eventually(agent.is_ready)
    assert api.topology(live_node.name) == published
