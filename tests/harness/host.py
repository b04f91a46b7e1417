"""A made-up host's sys and proc, in a plain folder."""

import collections
import threading
import time

from harness import GI

# The statuses of a pod whose container Counters.run starts.
RUNNING = [{"name": "main", "containerID": "containerd://" + "c" * 64, "state": {"running": {}}, "image": "i", "imageID": "", "ready": True, "restartCount": 0}]


def write(path, text):
    """By rename, as the kubelet does, so that no reader sees half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(text if isinstance(text, bytes) else str(text).encode())
    draft.rename(path)


def overwrite(path, text):
    """In place and at once, as a file of sysfs changes."""
    with open(path, "r+") as file:
        file.write(str(text).ljust(path.stat().st_size, "\n"))


def cpu_list(cpus):
    return ",".join(map(str, sorted(cpus)))


def cpu_mask(cpus):
    digits = f"{sum(1 << cpu for cpu in cpus):x}"
    digits = digits.zfill(-(-len(digits) // 8) * 8)
    return ",".join(digits[i : i + 8] for i in range(0, len(digits), 8)) + "\n"


def write_meminfo(root, zone, free):
    fields = {"MemTotal": 10 * GI, "MemFree": free, "Active(file)": 0, "Inactive(file)": 0, "KReclaimable": 0}
    write(root / f"sys/devices/system/node/node{zone}/meminfo", "".join(f"Node {zone} {key}: {size // 1024} kB\n" for key, size in fields.items()))


def write_machine(root, zones, threads=2):
    """`zones` maps ids to CPUs. Each has 10Gi, of which 64Mi are huge pages."""
    system = root / "sys/devices/system"
    write(system / "cpu/online", cpu_list(cpu for cpus in zones.values() for cpu in cpus) + "\n")
    write(system / "node/online", cpu_list(zones) + "\n")
    write(root / "proc/cpuinfo", "")
    write(root / "proc/zoneinfo", "".join(f"Node {zone}, zone   Normal\n        low      0\n" for zone in zones))
    for zone, cpus in zones.items():
        node = system / f"node/node{zone}"
        write(node / "cpumap", cpu_mask(cpus))
        write_meminfo(root, zone, 9 * GI)
        write(node / "distance", " ".join("10" if other == zone else "21" for other in zones) + "\n")
        for name in ("nr_hugepages", "free_hugepages"):
            write(node / "hugepages/hugepages-2048kB" / name, "32\n")
        for cpu in cpus:
            topology = system / f"cpu/cpu{cpu}/topology"
            write(topology / "physical_package_id", f"{zone}\n")
            write(topology / "package_cpus", cpu_mask(cpus))
            write(topology / "core_id", f"{cpu // threads}\n")
            write(topology / "core_cpus", cpu_mask(c for c in cpus if c // threads == cpu // threads))


def write_cgroup(folder, memory=0, files=None):
    """Version 2, in use and without limits."""
    usual = {"cpu.stat": "usage_usec 1\nnr_periods 0\nnr_throttled 0\n", "cpu.max": "max 100000\n", "memory.max": "max\n"}
    for name, text in (usual | {"memory.current": memory, "memory.stat": "inactive_file 0\n"} | (files or {})).items():
        write(folder / name, text)


class Burner:
    """Keeps the cpu.stat of made-up cgroups rising. Like the kernel, it holds each to its cpu.max."""

    def __init__(self):
        self.demands = {}  # CPUs, by folder
        self.first_seconds = 0  # the CPU time that a cgroup has when it is first seen
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def _run(self):
        counters, then = {}, time.monotonic()
        while not self._stopping.wait(0.01):
            then, seconds = time.monotonic(), time.monotonic() - then
            for folder, demand in list(self.demands.items()):
                quota, period = (folder / "cpu.max").read_text().split() or ("max", "")  # empty while being written
                limit = float("inf") if quota == "max" else int(quota) / int(period)
                usage, periods, throttled = counters.get(folder, (1 + self.first_seconds * 1e6, 0, 0))
                usage += min(demand, limit) * seconds * 1e6
                counters[folder] = usage, periods + 10 * seconds, throttled + 10 * seconds * (demand > limit)
                write(folder / "cpu.stat", "usage_usec %d\nnr_periods %d\nnr_throttled %d\n" % counters[folder])

    def stop(self):
        self._stopping.set()
        self._thread.join()


class Counters:
    """Keeps a made-up host's counters of CPUs rising, and the cpu.stat of the cgroups that run there."""

    def __init__(self, root, cpus):
        self.root, self.cpus = root, cpus
        self.tasks = {}  # (CPU, share of it), by cgroup folder
        self.interrupts = {}  # (CPU, a second), by the number and the name
        self._stopping = threading.Event()
        self._totals = collections.Counter()
        self._write(0)
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def run(self, node, pod, cpu, share, **allocations):
        """Admits the pod and starts its container, which may run only on that CPU. Returns the container's cgroup."""
        folder = node.add_cgroup(node.admit(pod, **allocations)) / ("c" * 64)
        write_cgroup(folder, files={"cpuset.cpus.effective": cpu})
        self.tasks[folder] = cpu, share
        return folder

    def _run(self):
        then = time.monotonic()
        while not self._stopping.wait(0.01):
            then, seconds = time.monotonic(), time.monotonic() - then
            self._write(seconds)

    def _write(self, seconds):
        totals = self._totals
        totals["time"] += seconds
        for folder, (cpu, share) in list(self.tasks.items()):
            totals[cpu] += share * seconds
            # As in the kernel, a container's time counts for its pod too.
            for cgroup in [folder, folder.parent] if folder.parent.name.startswith("pod") else [folder]:
                totals[cgroup] += share * seconds
                write(cgroup / "cpu.stat", "usage_usec %d\nnr_periods 0\nnr_throttled 0\n" % (1 + totals[cgroup] * 1e6))
        write(self.root / "proc/stat", "".join("cpu%d %d 0 0 %d 0 0 0 0 0 0\n" % (cpu, totals[cpu] * 100, (totals["time"] - totals[cpu]) * 100) for cpu in self.cpus))
        write(self.root / "proc/schedstat", "".join("cpu%d 0 0 0 0 0 0 0 %d 0\n" % (cpu, totals[cpu] * 1e8) for cpu in self.cpus))
        lines = [" ".join(f"CPU{cpu}" for cpu in self.cpus)]
        for (irq, name), (target, rate) in list(self.interrupts.items()):
            totals[name, target] += rate * seconds
            lines.append(f"{irq}: " + " ".join("%10d" % totals[name, cpu] for cpu in self.cpus) + f"  PCI-MSI 1-edge      {name}")
        write(self.root / "proc/interrupts", "\n".join(lines) + "\n")

    def stop(self):
        self._stopping.set()
        self._thread.join()
