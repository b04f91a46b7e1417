"""The Debian package and then the RPM, from install to removal. The tests follow on from one another."""

import collections
import json
import re
import subprocess
import time
from pathlib import Path

import pytest

from harness import eventually, throughout
from harness.api import OWN, TOPOLOGIES, load, path_of
from harness.binary import BINARY
from harness.burners import HALVES, KUBELETS, Burners
from harness.lab import APT, DROP_INS, PINNED, SHARE, wait
from harness.manual import commands
from harness.objects import container, manifest, pod

INSTALL = APT + " install --reinstall /share/nodeledger.deb"
UNITS = "nodeledger nodeledger-aggregator"


def show(lab, field, unit="nodeledger"):
    return lab.ssh(f"systemctl show --value -p {field} {unit}").strip()


def test_apt_and_a_kubeconfig_give_both_objects(bare):
    bare.follow("".join(commands("install.md", "1. Prepare the cluster")[1:]))
    bare.give_account("kubeconfig", f"node {bare.node}")
    bare.give_account("aggregator.kubeconfig", "aggregator")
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
    token = re.search(r'token: "(.*)"', bare.ssh("cat /etc/nodeledger/kubeconfig"))[1]
    other = manifest("topology.node.k8s.io/v1alpha2", "NodeResourceTopology", "other", zones=[])
    assert "only the objects of the node" in bare.request("POST", TOPOLOGIES, other, token=token)[1]["message"]


def test_no_thread_of_ours_is_seen_on_a_pinned_cpu(bare):
    def threads():
        """By unit and thread: the CPU that it last ran on, how often it has run, and the CPUs that it may use."""
        found = {}
        for unit, pid in pids.items():
            fields = "cut -d' ' -f1,39 $task/stat; cut -d' ' -f3 $task/schedstat; grep Cpus_allowed_list $task/status | cut -f2"
            for line in bare.ssh(f"for task in /proc/{pid}/task/*; do echo $({fields}); done").splitlines():
                thread, cpu, runs, allowed = line.split()
                found[unit, thread] = int(cpu), int(runs), allowed
        return found

    def allowed():
        return {(unit, cpus) for (unit, _), (_, _, cpus) in threads().items()}

    pids = {unit: show(bare, "MainPID", unit) for unit in UNITS.split()}
    wait(allowed, {("nodeledger", "0-3,7"), ("nodeledger-aggregator", "0-1")})
    pinned = pod("pinned", container(cpu="2", memory="64Mi"))
    bare.launch(pinned)
    assert allowed() == {("nodeledger", "0-1,7"), ("nodeledger-aggregator", "0-1")}

    seen, before = [], threads()
    while len(seen) < 100:
        bare.metrics()
        now = threads()
        seen += [cpu for thread, (cpu, runs, _) in now.items() if runs > before[thread][1]]
        before = now
    print(collections.Counter(seen))
    assert set(seen) <= {0, 1, 7}
    bare.delete(pinned)
    wait(allowed, {("nodeledger", "0-3,7"), ("nodeledger-aggregator", "0-1")})


def test_replaced_tokens_need_no_restart_by_hand(bare):
    pid, old = show(bare, "MainPID"), re.search(r'token: "(.*)"', bare.ssh("cat /etc/nodeledger/kubeconfig"))[1]
    # New accounts of the same names revoke every token of the old ones.
    for account in UNITS.split():
        bare.delete(manifest("v1", "ServiceAccount", account, "nodeledger"))
        bare.create(manifest("v1", "ServiceAccount", account, "nodeledger"))
    wait(lambda: bare.request("GET", "/apis", token=old)[0], 401)
    pinned = pod("pinned", container(cpu="2", memory="64Mi"))
    bare.launch(pinned)
    wait(lambda: "HTTP 401" in bare.ssh("curl -s 127.0.0.1:9846/readyz"))

    bare.give_account("kubeconfig", f"node {bare.node}")
    eventually(bare.published, ["4/2/0", "4/4/1"], seconds=15)
    assert show(bare, "MainPID") == pid
    assert bare.metrics()["credentials_expiry_timestamp_seconds"] - time.time() == pytest.approx(365 * 86400, abs=3600)

    wait(lambda: "HTTP 401" in bare.ssh("curl -s 127.0.0.1:9847/readyz"))
    bare.give_account("aggregator.kubeconfig", "aggregator")
    wait(lambda: bare.ssh("curl -s 127.0.0.1:9847/readyz", check=False), "ok\n")
    bare.delete(pinned)


def test_plain_commands_know_that_a_job_has_finished(bare):
    job = pod("job", container(cpu="2", memory="64Mi") | {"command": ["true"]}, restartPolicy="Never")
    bare.create(job)
    wait(lambda: bare.get(path_of(job))["status"]["phase"], "Succeeded")
    assert "2 of 2 available" in bare.ssh("nodeledger zones --sample=0s")
    assert "held by" not in bare.ssh("nodeledger fit -f -", input=json.dumps(job), check=False)
    bare.delete(job)


def test_the_drop_ins_bring_bpf_and_caps(bare):
    bare.ensure(*load("deploy/rbac-enforcement.yaml"))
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


def test_taking_enforcement_away_from_a_hung_agent_undoes_its_caps(bare):
    wait(Burners(bare).cpu_max, HALVES)
    bare.ssh(f"systemctl kill -s STOP nodeledger && rm {DROP_INS}/enforce.conf && sed -i 's/^enforce:/#&/' /etc/nodeledger/config.yaml")
    # A reload makes systemd write the kubelet's limits again, so the caps are put back by hand.
    bare.ssh("systemctl daemon-reload && systemd-run -q --wait true && sleep 5")
    bare.ssh("; ".join(f"echo {cap} >{folder}/cpu.max" for cap, folder in zip(HALVES, Burners(bare).cgroups)))
    bare.ssh("systemctl kill -s KILL nodeledger")
    wait(Burners(bare).cpu_max, KUBELETS)
    bare.drop_in("enforce")
    bare.ssh("sed -i 's/^#enforce:/enforce:/' /etc/nodeledger/config.yaml")


def test_an_upgrade_keeps_the_object_and_the_settings(bare):
    uid, pid = bare.topology(bare.node)["metadata"]["uid"], show(bare, "MainPID")
    bare.ssh(INSTALL)
    assert show(bare, "MainPID") not in (pid, "0")
    wait(Burners(bare).cpu_max, HALVES)
    assert (bare.topology(bare.node)["metadata"]["uid"], bare.published()) == (uid, PINNED)


def test_a_removal_leaves_no_cap_and_none_of_the_nodes_objects(bare):
    bare.ssh(APT + " remove nodeledger")
    assert Burners(bare).cpu_max() == KUBELETS
    throughout(lambda: (bare.topology(bare.node), bare.get(f"{OWN}/nodeusages/{bare.node}"), bare.get(f"{OWN}/nodestates/{bare.node}")), (None, None, None), 5)


def test_a_removal_hands_the_object_over_if_told_to(bare):
    bare.ssh("echo 'hand-over: true' >>/etc/nodeledger/config.yaml && " + INSTALL)
    wait(bare.published, PINNED)
    bare.ssh(APT + " remove nodeledger")
    assert bare.published() == PINNED


def test_the_rpm_starts_the_agent_keeps_its_settings_and_withdraws(bare):
    subprocess.run(["cpack", "--config", Path(BINARY).with_name("CPackConfig.cmake"), "-G", "RPM", "-B", SHARE], check=True)
    # The guest's /bin/sh is not in RPM's database.
    install = "rpm --upgrade --replacepkgs --nodeps /share/nodeledger-*.rpm"
    bare.ssh(APT + " purge nodeledger")
    bare.delete(bare.topology(bare.node))
    bare.give_account("kubeconfig", f"node {bare.node}")
    bare.ssh(install)
    wait(bare.published, PINNED)
    assert bare.ssh("systemctl is-enabled nodeledger") == "enabled\n"

    pid = show(bare, "MainPID")
    bare.ssh("echo 'interval: 50s' >>/etc/nodeledger/config.yaml && " + install)
    assert show(bare, "MainPID") not in (pid, "0")
    assert "interval: 50s" in bare.ssh("cat /etc/nodeledger/config.yaml")

    bare.ssh("rpm --erase nodeledger")
    assert bare.topology(bare.node) is None
    assert bare.ssh("find /etc/systemd/system -name nodeledger.service") == ""
