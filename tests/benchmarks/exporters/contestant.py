"""One process under measurement, and the watch on its object."""

import json
import queue
import re
import statistics
import subprocess
import threading
import time
from pathlib import Path

from harness import binary, eventually
from harness.api import TOPOLOGIES

PATIENCE = 150  # one peer waits a minute, and then reads every pod at five a second


def free_cpus(topology):
    return sum(int(each["available"]) for zone in topology["zones"] for each in zone.get("resources", []) if each["name"] == "cpu")


class Contestant:
    def __init__(self, label, node, command, is_scraped=False, is_peer=False):
        self.label, self.node, self.command, self.is_scraped, self.is_peer = label, node, command, is_scraped, is_peer
        self.events, self.first_writes, self.delays, self.peak_private = queue.Queue(), [], [], 0
        self.change_cpu = self.idle_cpu = self.idle_writes = self.peak_resident = self.process = self.stir = None
        self.log = node.root / "log"

    @property
    def is_slow(self):
        """Such an exporter starts once and handles one burst, or the run would take hours."""
        return max(self.first_writes, default=0) > 10

    def _watch(self):
        connection = self.node.api.connect()
        path = f"{TOPOLOGIES}?watch=true&resourceVersion=0&fieldSelector=metadata.name={self.node.name}"
        connection.request("GET", path, headers={"Authorization": f"Bearer {self.node.api.token}"})
        reply = connection.getresponse()

        def follow():
            for line in reply:
                self.events.put((time.perf_counter(), line))

        threading.Thread(target=follow, daemon=True).start()

    def start(self):
        if not self.process:
            self._watch()
        environment = binary.ENVIRONMENT | {"NODE_NAME": self.node.name, "KUBERNETES_NAMESPACE": "default"}
        with open(self.log, "w") as log:
            self.started = time.perf_counter()
            self.process = subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=environment, cwd=self.node.root)

    def start_afresh(self):
        if self.process:
            self.stop()
            self.node.api.must("DELETE", f"{TOPOLOGIES}/{self.node.name}")
            while json.loads(self.events.get(timeout=PATIENCE)[1])["type"] != "DELETED":
                pass
        self.start()
        self.first_writes.append(self._await_figures() - self.started)

    def _await_figures(self):
        """When the watch showed the node's free CPUs."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                when, line = self.events.get(timeout=1)
            except queue.Empty:
                continue
            self.latest = json.loads(line)["object"]
            if free_cpus(self.latest) == self.node.free_cpus():
                return when
        raise SystemExit(f"{self.label} does not publish the right figures:\n{self.log.read_text()[-3000:]}")

    def change(self, running, allocates, not_before):
        commit = self.node.prepare(running, allocates)
        time.sleep(max(0, not_before - time.perf_counter()))
        start = commit()
        self.delays.append(self._await_figures() - start)
        self.note_memory()
        return start

    def cpu_seconds(self):
        return time.clock_gettime((~self.process.pid << 3) | 2)  # the process's CPU clock, as clock_getcpuclockid gives it

    def note_memory(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        self.peak_resident, private = (int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1024 for field in ("VmHWM", "RssAnon"))
        self.peak_private = max(self.peak_private, private)

    def scrape(self):
        port = eventually(lambda: re.search(r"listening on \S*:(\d+)", self.log.read_text()))[1]
        binary.LOOPBACK.open(f"http://127.0.0.1:{port}/metrics").read()
        self.note_memory()

    def drain(self):
        return len([self.events.get() for _ in range(self.events.qsize())])

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait()

    def figures(self):
        return {
            "First write after start, median, ms": statistics.median(self.first_writes) * 1000 if self.first_writes else None,
            "Change to watch event, median, ms": statistics.median(self.delays) * 1000,
            "The same, 99th percentile, ms": statistics.quantiles(self.delays, n=100, method="inclusive")[-1] * 1000,
            "CPU per change, ms": self.change_cpu * 1000 / len(self.delays),
            "CPU per idle minute, ms": self.idle_cpu * 1000,
            "Idle updates": self.idle_writes,
            "Peak resident memory, MiB": self.peak_resident,
            "Peak private memory, MiB": self.peak_private,
        }


class Floor(Contestant):
    """Is handed the finished object, and only writes it."""

    def adopt(self, topology):
        self.latest = {key: topology[key] for key in ("apiVersion", "kind", "topologyPolicies", "attributes", "zones")}
        self.node.api.create(self.latest | {"metadata": {"name": self.node.name}})
        self.start()
        # The first write opens the connection.
        self.change(None, True, 0)
        self.change(None, False, 0)
        self.delays.clear()

    def change(self, running, allocates, not_before):
        body = {key: self.latest[key] for key in ("topologyPolicies", "attributes", "zones")}
        (cpu,) = [each for each in body["zones"][0]["resources"] if each["name"] == "cpu"]
        cpu["available"] = str(int(cpu["available"]) + (-2 if allocates else 2))
        self.node.free_cpus = lambda: free_cpus(body)
        line = json.dumps(body, separators=(",", ":")).encode() + b"\n"
        time.sleep(max(0, not_before - time.perf_counter()))
        start = time.perf_counter()
        self.process.stdin.write(line)
        self.process.stdin.flush()
        self.delays.append(self._await_figures() - start)
        self.note_memory()
        return start
