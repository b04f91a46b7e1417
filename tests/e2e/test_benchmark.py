import os
import subprocess
import sys

import pytest

from harness import TOP, require
from harness.binary import BINARY


@pytest.mark.release
def test_the_exporters_benchmark_runs_with_a_peer_and_sees_no_idle_write():
    """Its times are not judged here."""
    require("etcd", "kube-apiserver", "kubectl")
    peer = f"A peer={os.path.dirname(BINARY)}/resource-topology-exporter --root={{root}} --kubeconfig={{kubeconfig}} --notify-file={{notify}}"
    brief = ["--pods=10", "--pinned=2", "--starts=2", "--changes=6", "--idle-seconds=2", "--hierarchy=none", "--peer", peer]
    command = [sys.executable, "-m", "benchmarks.exporters", *brief]
    table = subprocess.run(command, cwd=TOP / "tests", check=True, stdout=subprocess.PIPE, text=True).stdout
    assert "| | nodeledger, topology alone | A peer | Floor | Ratio |" in table
    assert "| Idle updates | 0 | 0 | 0 |" in table
