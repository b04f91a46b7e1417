"""What the end-to-end tests and the lab suite share."""

import json
import os
import re
import shutil
import subprocess
import time
from fractions import Fraction
from pathlib import Path

import pytest

TOP = Path(__file__).resolve().parents[2]
MI, GI = 2**20, 2**30
COMPACT = json.JSONEncoder(separators=(",", ":")).encode


def require(*programs):
    """Skips the test without them, or fails it in CI."""
    missing = [program for program in programs if not shutil.which(program)]
    if missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no {' or '.join(missing)} on PATH")


def eventually(probe, expected=True, seconds=30):
    """Waits until probe() equals `expected`, or is truthy if none is given. Returns its last value."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            value = probe()
            if value if expected is True else value == expected:
                return value
        except (LookupError, TypeError, OSError) as error:
            value = error
        assert time.monotonic() < deadline, f"expected {expected!r}, still {value!r} after {seconds}s"
        time.sleep(seconds / 600)


def throughout(probe, expected, seconds):
    """Fails if probe() ever differs from `expected` in that time."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        value = probe()
        assert value == expected, f"expected {expected!r}, got {value!r}"
        time.sleep(seconds / 40)


def says(answer, code, *phrases):
    """`answer` is an exit code and a text."""
    assert answer[0] == code and all(phrase in answer[1] for phrase in phrases), answer


def amount(quantity):
    number, suffix = re.fullmatch(r"(-?[\d.]+(?:e-?\d+)?)(\D*)", quantity).groups()
    if suffix.endswith("i"):
        return Fraction(number) * 1024 ** ("KMGTPE".index(suffix[0]) + 1)
    return Fraction(number) * Fraction(1000) ** (["n", "u", "m", "", *"kMGTPE"].index(suffix) - 3)


def expand(cpus):
    ranges = [[int(end) for end in part.split("-")] for part in cpus.split(",") if part]
    return [cpu for ends in ranges for cpu in range(ends[0], ends[-1] + 1)]


def triples(topology, resource="cpu"):
    """capacity/allocatable/available for each zone of a NodeResourceTopology; None where it is not listed."""
    listed = [{r["name"]: r for r in zone.get("resources", [])}.get(resource) for zone in topology["zones"]]
    return [r and "{capacity}/{allocatable}/{available}".format(**r) for r in listed]


def attributes(holder):
    return {attribute["name"]: attribute["value"] for attribute in holder["attributes"]}


def codes(dump):
    return [finding["code"] for finding in dump["findings"]]


def named(items, name):
    return {item["name"]: item for item in items}[name]


def series(exposition):
    """Prometheus text as {'name{labels}': value}, without the prefix nodeledger_."""
    samples = (line.rsplit(" ", 1) for line in exposition.splitlines() if not line.startswith("#"))
    return {name.removeprefix("nodeledger_"): float(value) for name, value in samples}


def output(*command, **options):
    """What the command prints. It must succeed."""
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout
