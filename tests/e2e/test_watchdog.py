"""What systemd is told."""

import os
import socket

import pytest

from harness import eventually

pytestmark = pytest.mark.threads


@pytest.fixture
def systemd(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(f"\0nodeledger-{os.getpid()}")
        listener.settimeout(30)
        yield listener


def environment(systemd):
    return {"NOTIFY_SOCKET": "@" + systemd.getsockname()[1:].decode(), "WATCHDOG_USEC": "300000"}


def is_silent(systemd):
    systemd.settimeout(1.5)
    try:
        return not systemd.recv(100)
    except TimeoutError:
        return True
    finally:
        systemd.settimeout(30)


def test_an_idle_agent_feeds_the_watchdog_without_scanning_and_a_stuck_one_stops(live_node, api, start, systemd):
    agent = start(*live_node.flags, "--kubeconfig", api.agent_kubeconfig, "--usage-interval=0s", env=environment(systemd))
    assert systemd.recv(100) == b"READY=1"
    eventually(agent.is_ready)
    assert {systemd.recv(100) for _ in range(40)} == {b"WATCHDOG=1"}
    assert agent.metrics()["scans_total"] < 20

    with live_node.stalling_scans():
        eventually(lambda: is_silent(systemd))
    assert systemd.recv(100) == b"WATCHDOG=1"
    agent.process.terminate()
    eventually(lambda: systemd.recv(100), b"STOPPING=1")


def test_the_aggregator_feeds_it_too(api, start, systemd):
    start("aggregate", "--kubeconfig", api.aggregator_kubeconfig, env=environment(systemd))
    assert [systemd.recv(100) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]


def test_a_scan_that_is_stuck_for_a_minute_fails_the_health_check(live_node, start):
    agent = start(*live_node.flags, "--no-publish")
    eventually(agent.is_ready)
    with live_node.stalling_scans():
        eventually(lambda: agent.get("/healthz"), (503, "a scan has been stuck for over a minute\n"), seconds=90)
    eventually(lambda: agent.get("/healthz")[0], 200)
