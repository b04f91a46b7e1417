"""A made-up host's sys and proc, in a plain folder."""

import threading
import time

from harness import GI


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


def write_machine(root, zones, threads=2):
    """`zones` maps ids to CPUs. Each has 10Gi, of which 64Mi are huge pages."""
    system = root / "sys/devices/system"
    write(system / "cpu/online", cpu_list(cpu for cpus in zones.values() for cpu in cpus) + "\n")
    write(system / "node/online", cpu_list(zones) + "\n")
    write(root / "proc/cpuinfo", "")
    for zone, cpus in zones.items():
        node = system / f"node/node{zone}"
        write(node / "cpumap", cpu_mask(cpus))
        write(node / "meminfo", f"Node {zone} MemTotal: {10 * GI // 1024} kB\n")
        write(node / "distance", " ".join("10" if other == zone else "21" for other in zones) + "\n")
        write(node / "hugepages/hugepages-2048kB/nr_hugepages", "32\n")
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
