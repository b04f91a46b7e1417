"""Quota signals from real pods, with the intervals that ship."""

import pytest

from harness import amount, eventually, throughout
from harness.api import load, path_of
from harness.lab import script, wait


def test_two_busy_pods_show_as_twice_their_parents_ceiling(empty, start_aggregator):
    start_aggregator()
    objects = load("tests/lab/scenarios/shared-cpu-ceiling.yaml")
    empty.launch(*objects)

    def row():
        table = script("kubectl", "get", "quotausage", "-n", "batch", "department", "--no-headers", capture_output=True, check=False)
        _, _, limit, requested, used, _, state, _, _ = table.stdout.split() if len(table.stdout.split()) == 9 else ["0"] * 9
        return limit, requested, float(amount(used)), state

    def ceiling_events():
        return [reason for reason in empty.events("batch", "department") if reason in ("OverCeiling", "WithinCeiling")]

    eventually(row, ("500m", "100m", pytest.approx(1, rel=0.1), "Over"), seconds=30)
    wait(ceiling_events, ["OverCeiling"])
    throughout(ceiling_events, ["OverCeiling"], 40)
    for burner in objects[-2:]:
        empty.must("DELETE", path_of(burner))
    wait(ceiling_events, ["OverCeiling", "WithinCeiling"])
    throughout(ceiling_events, ["OverCeiling", "WithinCeiling"], 20)
