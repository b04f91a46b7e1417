"""Short Jobs and exact totals, with the chart and the intervals that ship."""

import json
import time

import pytest

from harness import binary, history, throughout
from harness.burners import Burners
from harness.helm import CHART, sets
from harness.lab import script, wait
from harness.objects import container, manifest, namespace, pod, resource_quota


def kernel_seconds(lab, *cgroups):
    return sum(int(line.split()[1]) for line in lab.ssh("head -qn1 " + " ".join(f"{folder}/cpu.stat" for folder in cgroups)).splitlines()) / 1e6


def accounts(lab):
    stored = lab.get("/apis/nodeledger.io/v1alpha1/usagetotals/cluster")["spec"]["accounts"]
    return {account["id"]: float(account.get("cpuSeconds", 0)) for account in stored}


def pause_burners(lab, signal="STOP"):
    lab.ssh(f"kill -{signal} $(cat " + " ".join(f"{folder}/*/cgroup.procs" for folder in Burners(lab).cgroups) + ")")


def settled(figure):
    """Its value once it has stood still for longer than a report takes to be counted and copied."""
    value, since = wait(lambda: [figure()])[0], time.monotonic()
    while time.monotonic() < since + 30:
        time.sleep(2)
        if (now := figure()) != value:
            value, since = now, time.monotonic()
    return value


@pytest.fixture(scope="module", autouse=True)
def installed(bare, release):
    pause_burners(bare)
    release("install", "nodeledger", CHART, "--create-namespace", "--wait")
    wait(lambda: bare.get("/apis/nodeledger.io/v1alpha1/nodeusages/node-1") and bare.usage("batch", "department")["totals"])


def test_a_stream_of_short_jobs_takes_a_quota_over_and_is_billed(bare):
    bare.launch(namespace("jobs"), resource_quota("jobs", "team", {"requests.cpu": "200m"}))
    wait(lambda: bare.usage("jobs", "team")["summary"]["state"], "OK")
    # Each pod spins for six seconds, and leaves the CPU time that the kernel counted for it as its exit message.
    spin = "sh -c 'while :; do :; done' & sleep 6; kill $!; read _ usec </sys/fs/cgroup/cpu.stat; echo $usec >/dev/termination-log"
    worker = pod("", container(requests={"cpu": "10m"}) | {"command": ["sh", "-c", spin]}, restartPolicy="Never")
    bare.create(manifest("batch/v1", "Job", "stream", "jobs", spec={"parallelism": 2, "completions": 12, "template": {"spec": worker["spec"]}}))
    wait(lambda: bare.usage("jobs", "team")["summary"]["state"], "Over")
    wait(lambda: bare.get("/apis/batch/v1/namespaces/jobs/jobs/stream")["status"]["succeeded"], 12)

    pods = bare.get("/api/v1/namespaces/jobs/pods")["items"]
    containers = sum(int(each["status"]["containerStatuses"][0]["state"]["terminated"]["message"]) for each in pods) / 1e6
    wait(lambda: accounts(bare)["Namespace/jobs"] >= containers)
    billed = settled(lambda: accounts(bare)["Namespace/jobs"])
    print(f"containers {containers}, billed {billed}, unattributed {accounts(bare)['Unattributed']}")
    # A pod also pays for its sandbox and for starting its container, which is dear on emulated CPUs.
    assert billed < containers * 1.5
    assert accounts(bare)["Unattributed"] < billed / 100
    bare.delete(namespace("jobs"))


def test_cpu_seconds_follow_the_kernel_through_upgrades_a_kill_a_hang_and_an_outage(bare, release):
    def billed():
        return float(bare.usage("batch", "department")["totals"]["cpuSeconds"])

    cgroups = Burners(bare).cgroups
    billed_before, kernel_before = billed(), kernel_seconds(bare, *cgroups)
    pause_burners(bare, "CONT")
    for interval in ("50s", "40s"):
        release("upgrade", "nodeledger", CHART, "--wait", *sets(f"config.interval={interval}"))
    bare.ssh(f"kill -KILL {(killed := bare.agent_pod()[1])}")
    wait(lambda: bare.ssh("pgrep -f '^/usr/bin/nodeledger --root=/host'", check=False).split() not in ([], [str(killed)]))
    bare.ssh(f"kill -STOP {(hung := bare.agent_pod()[1])}; sleep 35; kill -CONT {hung} || true")
    script("stop-api")
    time.sleep(40)
    script("start-api")
    pause_burners(bare)

    used = kernel_seconds(bare, *cgroups) - kernel_before
    wait(lambda: billed() - billed_before, pytest.approx(used, rel=0.01))
    throughout(lambda: billed() - billed_before, pytest.approx(used, rel=0.01), 70)
    print(f"the kernel counted {used}, and {billed() - billed_before} were billed")
    pause_burners(bare, "CONT")


def test_the_statement_agrees_with_the_kernel_and_outlasts_an_uninstall(bare, release):
    def stated():
        result = binary.run("statement", "-ojson", "--by=quota", f"--since={history.today(-1)}", "--kubeconfig", operator)
        rows = {row["quota"]: row for row in json.loads(result.stdout)["statement"]["rows"]}
        return rows["ElasticQuota/batch/department"]["cpu_used_hours"] * 3600

    operator, cgroups = bare.add_operator(), Burners(bare).cgroups
    pause_burners(bare)
    time.sleep(75)  # for the node's next report
    stated_before, kernel_before = settled(stated), kernel_seconds(bare, *cgroups)
    pause_burners(bare, "CONT")
    time.sleep(45)
    pause_burners(bare)
    used = kernel_seconds(bare, *cgroups) - kernel_before
    wait(lambda: stated() - stated_before, pytest.approx(used, abs=0.05))
    before = stated()
    print(f"the kernel counted {used}, and the statement has {before - stated_before}")

    release("uninstall", "nodeledger", "--wait")
    wait(lambda: bare.get("/apis/nodeledger.io/v1alpha1/nodeusages/node-1"), None)
    release("install", "nodeledger", CHART, "--wait")
    wait(lambda: bare.get("/apis/nodeledger.io/v1alpha1/nodeusages/node-1") and bare.usage("batch", "department")["totals"])
    throughout(stated, before, 75)
    pause_burners(bare, "CONT")
    wait(lambda: stated() > before + 1)
