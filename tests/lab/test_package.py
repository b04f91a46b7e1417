"""The Debian package, from install to removal. The tests follow on from one another."""

import re

import pytest

from harness import throughout
from harness.api import OWN, TOPOLOGIES, load
from harness.burners import HALVES, KUBELETS, Burners
from harness.lab import APT, wait
from harness.objects import manifest

PINNED = ["4/2/2", "4/4/1"]
INSTALL = APT + " install --reinstall /share/nodeledger.deb"
UNITS = "nodeledger nodeledger-aggregator"


def show(lab, field, unit="nodeledger"):
    return lab.ssh(f"systemctl show --value -p {field} {unit}").strip()


def test_apt_and_a_kubeconfig_give_both_objects(bare):
    bare.apply_manifests()
    bare.ensure(*load("deploy/admission-policy.yaml"), *load("deploy/rbac-host.yaml"))
    bare.give_account("kubeconfig", "nodeledger")
    bare.give_account("aggregator.kubeconfig", "nodeledger-aggregator")
    bare.ssh(INSTALL + " && systemctl enable --now nodeledger-aggregator")
    wait(bare.published, PINNED)
    wait(Burners(bare).are_over_their_ceiling)
    assert bare.ssh(f"systemctl is-enabled {UNITS}").split() == ["enabled"] * 2
    assert 'source_up{source="bpf"}' not in bare.metrics()


def test_both_units_are_confined_and_feed_their_watchdogs(bare):
    for unit in UNITS.split():
        assert float(re.search(r"exposure level for \S+ ([\d.]+)", bare.ssh(f"systemd-analyze security {unit}"))[1]) <= 2.5
        assert "CapEff:\t0000000000000000" in bare.ssh(f"cat /proc/{show(bare, 'MainPID', unit)}/status")
        fed = show(bare, "WatchdogTimestampMonotonic", unit)
        wait(lambda: show(bare, "WatchdogTimestampMonotonic", unit) != fed)
        assert (show(bare, "Type", unit), show(bare, "NRestarts", unit)) == ("notify", "0")


def test_its_token_cannot_write_another_nodes_object(bare):
    token = re.search(r"token: (\S+)", bare.ssh("cat /etc/nodeledger/kubeconfig"))[1]
    other = manifest("topology.node.k8s.io/v1alpha2", "NodeResourceTopology", "other", zones=[])
    assert "only the objects of the node" in bare.request("POST", TOPOLOGIES, other, token=token)[1]["message"]


def test_the_drop_ins_bring_bpf_and_caps(bare):
    bare.drop_in("bpf")
    bare.drop_in("enforce")
    bare.ssh(f"echo 'enforce: [cpu, inherited]' >>/etc/nodeledger/config.yaml && systemctl restart {UNITS}")
    wait(bare.is_ready)
    wait(lambda: sum(cpus for name, cpus in bare.metrics().items() if name.startswith("pod_zone_used_cpu") and "burner" in name), pytest.approx(1, rel=0.1))
    assert bare.metrics()['source_up{source="bpf"}'] == 1
    Burners(bare).opt_in()
    wait(Burners(bare).cpu_max, HALVES)


def test_stopping_the_unit_releases_the_caps(bare):
    bare.ssh("systemctl stop nodeledger")
    assert (Burners(bare).cpu_max(), bare.published()) == (KUBELETS, PINNED)
    bare.ssh("systemctl start nodeledger")
    wait(Burners(bare).cpu_max, HALVES)


def test_the_unit_releases_the_caps_of_an_agent_that_was_killed(bare):
    bare.ssh("systemctl kill -s KILL nodeledger")
    wait(lambda: "released the caps of 2 pod(s)" in bare.ssh("journalctl -u nodeledger -o cat -n 30").splitlines())
    wait(bare.is_ready)


def test_an_upgrade_keeps_the_object_and_the_settings(bare):
    uid, pid = bare.topology(bare.node)["metadata"]["uid"], show(bare, "MainPID")
    bare.ssh(INSTALL)
    assert show(bare, "MainPID") not in (pid, "0")
    wait(Burners(bare).cpu_max, HALVES)
    assert (bare.topology(bare.node)["metadata"]["uid"], bare.published()) == (uid, PINNED)


def test_a_removal_leaves_no_cap_and_none_of_the_nodes_objects(bare):
    bare.ssh(APT + " remove nodeledger")
    assert Burners(bare).cpu_max() == KUBELETS
    throughout(lambda: (bare.topology(bare.node), bare.get(f"{OWN}/nodeusages/{bare.node}")), (None, None), 5)


def test_a_removal_hands_the_object_over_if_told_to(bare):
    bare.ssh("echo 'hand-over: true' >>/etc/nodeledger/config.yaml && " + INSTALL)
    wait(bare.published, PINNED)
    bare.ssh(APT + " remove nodeledger")
    assert bare.published() == PINNED
