"""From the first released chart to this one, with agents that hang and die. The tests follow on from one another.

NODELEDGER_RELEASED names that release's binary, which scripts/test-lab builds.
"""

import json
import os
import subprocess

import pytest

from harness import TOP, throughout
from harness.api import path_of
from harness.burners import DEPARTMENT, HALVES, KUBELETS, Burners
from harness.helm import CHART, sets
from harness.lab import SHARE, wait
from harness.manual import commands
from harness.objects import loose_crd, resource_quota
from harness.prometheus import Prometheus

RELEASED = "6eb2deb"


@pytest.fixture(scope="module")
def prometheus(bare, release, tmp_path_factory):
    """It scrapes the released chart, which enforces."""
    folder = tmp_path_factory.mktemp("released")
    bare.follow(f"git archive {RELEASED} deploy/chart scripts LICENSE | tar -xC {folder}")
    subprocess.run([folder / "scripts/image-root", os.environ["NODELEDGER_RELEASED"], folder / "root"], check=True)
    subprocess.run([TOP / "scripts/pack-image", SHARE / "released.tar", "localhost/nodeledger:released", '"Entrypoint":["/usr/bin/nodeledger"]', f"amd64={folder}/root"], check=True)
    bare.ssh("ctr -n k8s.io images import /share/released.tar")
    bare.ensure(loose_crd("monitoring.coreos.com", "PodMonitor", "podmonitors", "v1"))
    values = sets("image.tag=released", "enforcement.cpu=true", "monitoring.podMonitor=true", "monitoring.interval=20s", "config.interval=60s")
    release("install", "nodeledger", folder / "deploy/chart", "--create-namespace", "--wait", *values)
    running = Prometheus(bare)
    yield running
    running.stop()


def seen_from_a_tenants_pod(lab):
    """The status and the text that each of our pods gives it, over HTTP and over HTTPS."""
    pods = lab.get("/api/v1/namespaces/nodeledger/pods")["items"]
    urls = [f"{scheme}://{each['status']['podIP']}:9846/metrics" for each in pods if "deletionTimestamp" not in each["metadata"] for scheme in ("http", "https")]
    pid = lab.ssh(f"cat {Burners(lab).cgroups[0]}/*/cgroup.procs").split()[0]
    return [lab.ssh(f"nsenter -t {pid} -n curl -sk -w '%{{http_code}}' {url}", check=False) for url in urls]


def hang_agent(lab):
    lab.ssh(f"kill -STOP {lab.agent_pod()[1]}")
    assert Burners(lab).cpu_max() == HALVES


def test_the_released_chart_shows_a_tenant_everything(bare, prometheus):
    wait(lambda: len(prometheus.query("up == 1")), 3)
    wait(lambda: any("nodeledger_quota_used_cpu_cores" in text for text in seen_from_a_tenants_pod(bare)))


def test_an_upgrade_that_turns_enforcement_off_undoes_the_caps_of_a_hung_agent(bare, release, prometheus):
    Burners(bare).opt_in()
    wait(Burners(bare).cpu_max, HALVES)
    hang_agent(bare)
    # With --reuse-values, a value that the released chart lacks does not get its default.
    release("upgrade", "nodeledger", CHART, "--reuse-values", *sets("enforcement.cpu=false", "image.tag=dev"))
    prometheus.follow_pod_monitor()
    wait(Burners(bare).cpu_max, KUBELETS)
    bare.patch(path_of(DEPARTMENT), {"metadata": {"annotations": None}})


def test_then_prometheus_gets_the_metrics_and_a_pod_without_a_token_none(bare, prometheus):
    wait(lambda: [each["endpoint"] for each in prometheus.query("nodeledger_ready == 1")], ["https"] * 3)
    wait(lambda: [target["endpoint"] for target in prometheus.query("up == 1")], ["https"] * 3)
    wait(lambda: {each["quota"] for each in prometheus.query('nodeledger_quota_used_cpu_cores{endpoint="https",namespace="batch"}')}, {"department", "team-a", "team-b"})
    wait(lambda: [text[-3:] for text in seen_from_a_tenants_pod(bare)], ["000", "401"] * 3)
    assert not any("nodeledger_" in text for text in seen_from_a_tenants_pod(bare))


def test_the_manual_turns_enforcement_on_and_the_dashboard_shows_it(bare, prometheus):
    bare.create(resource_quota("batch", "team", {"requests.cpu": "500m"}))
    bare.follow(commands("enforcement.md", "Turn it on")[0] + commands("enforcement.md", "Opt in")[0])
    wait(Burners(bare).cpu_max, HALVES)
    wait(lambda: all(text in bare.follow(commands("enforcement.md", "Verify")[0]) for text in ("node-1   On", '"cappedPods":2', "capped at 250m")))

    panels = json.loads((TOP / "deploy/monitoring/dashboard.json").read_text())["panels"]
    queries = {panel["title"]: panel["targets"][0]["expr"].replace("$node", bare.node).replace("$namespace", ".*") for panel in panels if "targets" in panel}
    wait(lambda: {title for title, query in queries.items() if not prometheus.query(query)}, {"Failed sources", "Shared pool, CPUs used"})
    assert sorted(prometheus.query(queries["Available CPUs"]), key=str) == [{"node": bare.node, "zone": zone} for zone in "01"]


def test_a_hung_agent_is_noticed_and_the_manuals_undo_lifts_its_caps(bare, prometheus):
    hang_agent(bare)
    wait(lambda: [alert["node"] for alert in prometheus.query('ALERTS{alertname="NodeledgerDown"}')], [bare.node])
    bare.follow(commands("enforcement.md", "Undo")[1])
    assert Burners(bare).cpu_max() == KUBELETS


def test_an_uninstall_undoes_the_caps_of_a_dead_agent_and_tells_its_pods(bare, release):
    bare.follow(commands("enforcement.md", "Turn it on")[0])
    wait(Burners(bare).cpu_max, HALVES)
    wait(lambda: bare.usage("batch", "team")["enforcement"]["cappedPods"], 2)
    # With a config file that it refuses, the agent cannot start again.
    pid = bare.agent_pod()[1]
    bare.patch("/api/v1/namespaces/nodeledger/configmaps/nodeledger", {"data": {"config.yaml": "broken: true"}})
    wait(lambda: bare.ssh(f"cat /proc/{pid}/root/etc/nodeledger/config.yaml"), "broken: true")
    bare.ssh(f"kill -KILL {pid}")
    throughout(Burners(bare).cpu_max, HALVES, 20)

    release("uninstall", "nodeledger")
    assert (Burners(bare).cpu_max(), bare.ssh("ls /var/lib/nodeledger")) == (KUBELETS, "")
    assert bare.events("batch", "burner-a")[-2:] == ["CpuCapped", "CpuCapLifted"]
    wait(lambda: bare.get("/api/v1/namespaces/nodeledger/pods")["items"], [])
