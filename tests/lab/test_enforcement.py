"""Caps on real cgroups, with the intervals that ship. The tests follow on from one another."""

import time

import pytest

from harness import eventually, throughout
from harness.api import path_of
from harness.burners import DEPARTMENT, HALVES, KUBELETS, SCENARIO, Burners
from harness.lab import DROP_INS, script, wait


@pytest.fixture(scope="module")
def burners(lab, start_aggregator):
    lab.drop_in("enforce")
    lab.start_agent("--enforce=cpu")
    start_aggregator("--enforce=cpu")
    lab.launch(*SCENARIO)
    yield Burners(lab)
    lab.ssh(f"rm {DROP_INS}/enforce.conf && systemctl daemon-reload")


def test_both_pods_settle_at_half_the_ceiling_and_stay_there(lab, burners):
    assert burners.cpu_max() == KUBELETS
    burners.opt_in()
    eventually(burners.cpu_max, HALVES, seconds=30)
    for _ in range(15):
        assert burners.millicores(20) == pytest.approx([250, 250], rel=0.1)
    assert lab.events("batch", "burner-a") == ["CpuCapped"]
    assert lab.usage("batch", "department")["enforcement"]["cappedPods"] == 2


def test_an_idle_pods_share_goes_to_the_other_and_returns(burners):
    burners.signal_second("STOP")
    time.sleep(10)
    assert burners.millicores(4)[0] >= 425
    burners.signal_second("CONT")
    eventually(burners.cpu_max, HALVES, seconds=15)


def test_a_cap_is_put_back_after_systemd_reloads(lab, burners):
    lab.ssh("systemctl daemon-reload && systemd-run -q --wait true")
    time.sleep(5)
    wait(burners.cpu_max, HALVES)


def test_caps_are_undone_after_kill_9_and_a_restart(lab, burners):
    # Without the unit's own release, so that the restarted agent has to do it.
    lab.ssh(f"cat >>{DROP_INS}/enforce.conf && systemctl daemon-reload && systemd-run -q --wait true", input="ExecStartPre=\nExecStopPost=\n")
    time.sleep(5)
    wait(burners.cpu_max, HALVES)
    lab.ssh("systemctl kill -s KILL nodeledger")
    lab.patch(path_of(DEPARTMENT), {"metadata": {"annotations": None}})
    wait(burners.cpu_max, KUBELETS)
    assert "released the caps of 2 pod(s)" in lab.ssh("journalctl -u nodeledger -o cat -n 20")
    throughout(burners.cpu_max, KUBELETS, 10)
    burners.opt_in()
    wait(burners.cpu_max, HALVES)


def test_caps_are_undone_when_the_api_has_been_away_for_longer_than_a_budget_lives(burners):
    script("stop-api")
    try:
        throughout(burners.cpu_max, HALVES, 30)
        eventually(burners.cpu_max, KUBELETS, seconds=70)
    finally:
        script("start-api")
    wait(burners.cpu_max, HALVES)


def test_caps_are_undone_by_an_uninstall(lab, burners):
    lab.ssh("systemctl disable --now nodeledger")
    assert burners.cpu_max() == KUBELETS
    assert lab.ssh("ls /var/lib/nodeledger") == ""
