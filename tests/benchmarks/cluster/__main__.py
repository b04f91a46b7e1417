"""Runs the real commands and aggregator in real time against a busy cluster, and checks the figures in docs/performance.md."""

import argparse
import collections
import contextlib
import itertools
import json
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

from benchmarks.cluster import objects, past
from benchmarks.cluster.commands import measure_commands
from benchmarks.cluster.real import Real
from benchmarks.cluster.stand_in import StandIn
from harness import COMPACT, TOP, eventually
from harness.api import OWN
from harness.binary import Daemon
from harness.objects import namespace

PODS_PER_NODE, PODS_PER_SPACE = 30, 15
OVER_EVERY = 20  # one quota in so many is over its ceiling
PROBES = 5  # quotas that jump, and as many that creep. They are not enforced, or caps would hide their use


class Cluster:
    """The pods, as the API server and the simulated agents know them."""

    def __init__(self, api, nodes, has_queues):
        self.queue_users = nodes // 5 if has_queues else 0
        self.api, self.nodes, self.spaces = api, nodes, nodes * PODS_PER_NODE // PODS_PER_SPACE
        self.dice, self.numbers, self.pods, self.lock = random.Random(1), itertools.count(), {}, threading.Lock()
        self.agents = subprocess.Popen([TOP / "build/simulated_agents", api.agent_kubeconfig, str(nodes)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
        self.means = [self.dice.randint(100, 600) for _ in range(self.spaces)]
        self.jumpers, self.creepers = ([OVER_EVERY * i + offset for i in range(PROBES)] for offset in (1, 2))

    def tell(self, *words):
        with self.lock:
            print(*words, file=self.agents.stdin)

    def status(self):
        self.tell("status")
        return json.loads(self.agents.stdout.readline())

    def add_space(self, number):
        is_probe = number in self.jumpers + self.creepers
        load = 0.7 if is_probe else 1.5 if number % OVER_EVERY == 0 else self.dice.uniform(0.2, 0.7)
        self.api.add(namespace(objects.space_name(number)))
        return objects.quota(objects.space_name(number), round(self.means[number] * PODS_PER_SPACE / load), not is_probe)

    def add_pod(self, slot, node, age):
        name, space = f"checkout-6c8d7f9b54-{next(self.numbers):06}", slot % self.spaces
        uid = self.api.add_pod(name, objects.space_name(space), objects.node_name(node), *objects.queue_of(space, slot // self.spaces, self.queue_users))
        self.pods[slot] = name, objects.space_name(space), node, uid
        self.tell("add", node, uid, objects.space_name(space), self.means[space], age)

    def populate(self, spaces):
        places = [slot // PODS_PER_NODE for slot in range(self.nodes * PODS_PER_NODE)]
        self.dice.shuffle(places)
        with ThreadPoolExecutor(4 if isinstance(self.api, Real) else 1) as pool:
            for number, node in enumerate(pool.map(self.api.add, map(objects.node, range(self.nodes)))):
                self.tell("own", number, node["metadata"]["uid"])
            quotas = list(pool.map(self.add_space, range(spaces)))
            list(pool.map(lambda slot: self.add_pod(slot, places[slot], 86_400), [slot for slot in range(len(places)) if slot % self.spaces < spaces]))
            list(pool.map(self.api.add, quotas))
            list(pool.map(self.api.add, objects.queues(self.queue_users)))

    def usage_count(self):
        """Of both kinds. Each user of Volcano has a part of its queue, and two queues are built in."""
        users = self.queue_users
        return self.spaces + 3 * users + users // 20 + users // 10 + 2 * bool(users)

    def churn(self, stopping):
        """At 5,000 nodes, each second ten pods go, ten come and a hundred are updated."""
        began = time.monotonic()
        for turn in itertools.count():
            if stopping.wait(began + turn * 500 / self.nodes - time.monotonic()):
                return
            slot = self.dice.randrange(len(self.pods))
            name, space, node, uid = self.pods[slot]
            self.api.remove_pod(name, space)
            self.tell("remove", node, uid)
            self.add_pod(slot, self.dice.randrange(self.nodes), 0)
            for _ in range(10):
                self.api.touch_pod(*self.pods[self.dice.randrange(len(self.pods))][:2])

    def needy_nodes(self):
        return {self.pods[slot][2] for slot in range(len(self.pods)) if slot % self.spaces % OVER_EVERY == 0}

    def is_over(self, number):
        usage = self.api.get(f"{OWN}/namespaces/{objects.space_name(number)}/quotausages/compute")
        return usage and usage["status"]["summary"]["state"] == "Over"


def peak_mib(daemon):
    return int(Path(f"/proc/{daemon.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def own_series(daemon):
    """Reads a whole scrape, but parses only the aggregator's own series."""
    lines = daemon.get("/metrics")[1].splitlines()
    return {line.split()[0].removeprefix("nodeledger_"): float(line.split()[1]) for line in lines if line[0] != "#" and "namespace=" not in line}


def start_up(cluster, aggregator):
    """Returns the seconds from the end of the lists until all budgets are in force, and until all QuotaUsages exist."""
    eventually(lambda: cluster.api.get(f"{OWN}/usagetotals/cluster") or aggregator.is_ready(), seconds=600)
    listed, needy, with_budget, took = time.monotonic() - 1, cluster.needy_nodes(), set(), {}
    print(f"the lists have ended, at {peak_mib(aggregator):.0f} MiB", file=sys.stderr)
    while len(took) < 2 and time.monotonic() < listed + 300:
        with_budget |= set(cluster.status()["withBudget"])
        if needy & cluster.needy_nodes() <= with_budget:
            took.setdefault("budgets", time.monotonic() - listed)
        if count_of(cluster.api, "quotausages") + count_of(cluster.api, "clusterquotausages") == cluster.usage_count():
            took.setdefault("quotas", time.monotonic() - listed)
        time.sleep(1)
    return took.get("budgets", 300), took.get("quotas", 300)


def count_of(api, kind):
    if isinstance(api, StandIn):
        return len(api.kinds[kind].objects)
    page = api.get(f"{'/api/v1' if kind == 'events' else OWN}/{kind}?limit=1")
    return len(page["items"]) + page["metadata"].get("remainingItemCount", 0)


def counts(cluster, aggregator):
    series = own_series(aggregator)
    names = {"nodebudgets": "budget", "quotausages": "quota_usage", "usagetotals": "usage_totals"}
    return collections.Counter({kind: series[f"{name}_writes_total"] for kind, name in names.items()} | {"nodeusages": cluster.status()["reports"], "nodestates": cluster.status()["states"], "events": count_of(cluster.api, "events")})


def age_of_totals(cluster):
    """By how much the copy in a QuotaUsage trails the clock. A node's last report adds up to a heartbeat to that."""
    as_of = cluster.api.usage(objects.space_name(cluster.dice.randrange(cluster.spaces)), "compute")["totals"]["asOf"]
    return time.time() - datetime.fromisoformat(as_of).timestamp()


def steady_state(cluster, aggregator, seconds):
    began, cpu, before = time.monotonic(), aggregator.cpu_seconds(), counts(cluster, aggregator)
    crossed, signalled, not_ready, scraped, oldest = {}, {}, 0, began, 0
    while (elapsed := time.monotonic() - began) < seconds:
        for i, (jumper, creeper) in enumerate(zip(cluster.jumpers, cluster.creepers)):
            if elapsed > 20 + 37 * i and jumper not in crossed:
                cluster.tell("scale", objects.space_name(jumper), 150 / 70)
                crossed[jumper] = time.monotonic()
            # From 70% of the ceiling to 125%, by ten points a minute.
            percent = min(125, 70 + elapsed / 6)
            cluster.tell("scale", objects.space_name(creeper), percent / 70)
            if percent > 105:
                crossed.setdefault(creeper, time.monotonic())
        signalled |= {probe: time.monotonic() - since for probe, since in crossed.items() if probe not in signalled and cluster.is_over(probe)}
        not_ready += not aggregator.is_ready()
        oldest = max(oldest, age_of_totals(cluster))
        if time.monotonic() > scraped + 60:
            scraped, series = time.monotonic(), own_series(aggregator)
            print(f"{elapsed:.0f} s: {peak_mib(aggregator):.0f} MiB, round {series['aggregator_round_duration_seconds']:.2f} s,",
                  f"{(aggregator.cpu_seconds() - cpu) / elapsed:.2f} cores, {cluster.status()['reports'] - before['nodeusages']} reports", file=sys.stderr)
        time.sleep(1)
    rates = {kind: count / elapsed for kind, count in (counts(cluster, aggregator) - before).items()}
    slowest = [max(signalled.get(probe, seconds) for probe in probes) for probes in (cluster.jumpers, cluster.creepers)]
    return rates, (aggregator.cpu_seconds() - cpu) / elapsed, *slowest, not_ready, oldest


def samples_of(api):
    kinds = {"nodeusages": "NodeUsage", "nodestates": "NodeState", "nodebudgets": "NodeBudget", "quotausages": "QuotaUsage", "usagetotals": "UsageTotals"}
    samples = {plural: [item | {"apiVersion": "nodeledger.io/v1alpha1", "kind": kind} for item in api.get(f"{OWN}/{plural}")["items"]] for plural, kind in kinds.items()}
    (head,) = [item for item in samples["usagetotals"] if item["metadata"]["name"] == "cluster"]
    samples["usagetotals"] = [head] + [item for item in samples["usagetotals"] if item["metadata"]["name"] in head["spec"]["pages"]]
    events = api.get("/api/v1/events")["items"]
    return samples | {"events": [item | {"apiVersion": "v1", "kind": "Event", "involvedObject": item["involvedObject"] | {"namespace": "default"}} for item in events]}


def etcd_growth(folder, rates, samples):
    """In KB/s, by kind, and then the figures of the history's size. It takes a new server, because a compaction would spoil the measurement."""
    growth = {}
    with Real(folder) as server:
        print("\n| Kind | Writes per second | KB sent | KB of growth | KB/s |\n|---|---|---|---|---|")
        for kind, rate in sorted(rates.items()):
            pages = len(samples[kind]) if kind == "usagetotals" else 1
            each = server.growth_per_write(samples[kind], 2 * pages if kind == "usagetotals" else 600) * pages / 1000
            sent = sum(len(COMPACT(item)) for item in samples[kind]) / len(samples[kind]) * pages / 1000
            print(f"| {samples[kind][0]['kind']} | {rate:.3g} | {sent:.1f} | {each:.1f} | {rate * each:.0f} |")
            growth[kind] = rate * each
        return growth, past.measure_sizes(server)


def start_agents_and_time_commands(cluster, options, folder):
    # The commands read the pods of one namespace, and a real server would take hours to store the rest.
    cluster.populate(10 if options.commands and options.real else cluster.spaces)
    cluster.tell("start")
    eventually(lambda: count_of(cluster.api, "nodeusages") == count_of(cluster.api, "nodestates") == options.nodes, seconds=600)
    # A cluster's agents do not share a workstation's CPUs.
    cluster.agents.send_signal(signal.SIGSTOP)
    time.sleep(10)  # for the server to finish the writes that are under way
    figures = measure_commands(cluster.api, options.nodes, folder)
    cluster.agents.send_signal(signal.SIGCONT)
    time.sleep(2)  # the requests that the pause has cut off fail now
    return figures


def measure_aggregator(cluster, options, folder, stack):
    api, stopping, failures = cluster.api, threading.Event(), cluster.status()["failures"]
    past.add_history(cluster)
    churn = stack.enter_context(ThreadPoolExecutor(1)).submit(cluster.churn, stopping)
    stack.callback(stopping.set)
    aggregator = Daemon(folder / "log", "aggregate", "--kubeconfig", api.aggregator_kubeconfig, "--enforce=cpu,inherited")
    stack.callback(aggregator.stop)
    budgets, quotas = start_up(cluster, aggregator)
    print(f"budgets after {budgets:.0f} s, QuotaUsages after {quotas:.0f} s", file=sys.stderr)
    time.sleep(options.settle)
    rates, cores, jump, creep, not_ready, oldest = steady_state(cluster, aggregator, options.seconds)
    assert not churn.done(), churn.exception()
    status = cluster.status()
    figures = [("Every budget in force after the lists, s", budgets, 60), ("Budgets that lapsed", status["lapses"], 0),
               ("Every QuotaUsage there after the lists, s", quotas, 180), ("Slowest jump signalled, s", jump, 60),
               ("Slowest creep signalled, s", creep, 360), ("Oldest copy of totals, s", oldest, 60 if options.nodes <= 500 else 1080),
               ("Peak memory, MiB", peak_mib(aggregator), 256), ("Cores", cores, 0.3),
               ("Failed probes of /readyz", not_ready, 0), ("Failed reports", status["failures"] - failures, 0)]
    print(*(line for line in aggregator.log.splitlines() if " info: " not in line), sep="\n", file=sys.stderr)
    samples = samples_of(api)
    stopping.set()
    # A workstation shares its CPUs with neither.
    aggregator.stop()
    cluster.agents.send_signal(signal.SIGSTOP)
    return figures + past.measure_commands(api, folder, options.keep), rates, samples


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=5000)
    server = parser.add_mutually_exclusive_group()
    server.add_argument("--real", action="store_true", help="use a real API server, not the stand-in")
    server.add_argument("--queues", action="store_true", help="add queues of Kueue and Volcano")
    parser.add_argument("--commands", action="store_true", help="time only fit and stranded")
    parser.add_argument("--keep", type=Path, help="a folder for the report and its screenshot")
    parser.add_argument("--settle", type=int, default=60, help="seconds between the start-up and the measurement")
    parser.add_argument("--seconds", type=int, default=600)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with contextlib.ExitStack() as stack:
            api = stack.enter_context(Real(folder / "api")) if options.real else StandIn(folder)
            cluster = Cluster(api, options.nodes, options.queues)
            stack.callback(cluster.agents.kill)
            figures = start_agents_and_time_commands(cluster, options, folder)
            if not options.commands:
                of_aggregator, rates, samples = measure_aggregator(cluster, options, folder, stack)
        if not options.commands:
            growth, sizes = etcd_growth(folder / "etcd", rates, samples)
            of_states = growth.pop("nodestates")
            figures += [*sizes, past.share_of_writes(samples["usagetotals"], growth["usagetotals"])]
            figures += [*of_aggregator, ("Growth of etcd by signals and totals, KB/s", sum(growth.values()), 500), ("Growth of etcd by NodeStates, KB/s", of_states, 150)]
    print(f"\n| {options.nodes} nodes | Measured | At most |\n|---|---|---|")
    for what, value, most in figures:
        print(f"| {what} | {value:.3g} | {most} |" + " MISSED" * (value > most))
    return any(value > most for _, value, most in figures)


sys.exit(main())
