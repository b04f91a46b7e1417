"""A kubelet's tree of cgroups, below one of our own in each hierarchy."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

MOUNTS = Path("/sys/fs/cgroup")


def limit(cgroup, running):
    if "limits" in running["spec"]["containers"][0]["resources"]:
        for name, value in {"cpu.max": 200000, "cpu.cfs_quota_us": 200000, "memory.max": "64M", "memory.limit_in_bytes": "64M"}.items():
            if (cgroup / name).exists():
                (cgroup / name).write_text(str(value))


@contextlib.contextmanager
def real_cgroups(node, containers, hierarchy):
    """`hierarchy` is "host", or "unified" for the version 2 tree of a hybrid host, on which the sampler loads."""
    name, created, leaves = f"nodeledger-benchmark-{os.getpid()}-{node.name}", [], []
    if hierarchy == "unified" or (MOUNTS / "cgroup.controllers").exists():
        links = {node.cgroups: MOUNTS / "unified" if hierarchy == "unified" else MOUNTS}
    else:
        controllers = [each for each in ("cpu", "cpuacct", "cpuset", "memory", "hugetlb") if (MOUNTS / each).exists()]
        links = {node.cgroups / each: (MOUNTS / each).resolve() for each in controllers}

    def add(cgroup):
        if cgroup.exists():
            return
        cgroup.mkdir()
        created.append(cgroup)
        if (cgroup / "cgroup.controllers").exists():
            (cgroup / "cgroup.subtree_control").write_text(" ".join("+" + each for each in (cgroup / "cgroup.controllers").read_text().split()))

    def stir():
        """Has a process run in each pod. That of a second container stays at rest, as a sandbox does."""
        subprocess.run(["sh", "-c", 'for leaf; do echo $$ >"$leaf/cgroup.procs"; done', "sh", *leaves], check=True)

    shutil.rmtree(node.cgroups)
    try:
        for link, mount in links.items():
            add(mount / name)
            add(mount / name / "kubepods")
            for running in node.pods:
                folder = mount / name / "kubepods" / f"pod{running['metadata']['uid']}"
                for cgroup in [folder, *(folder / (letter * 64) for letter in "ab"[:containers])]:
                    add(cgroup)
                    limit(cgroup, running)
                if not (folder / "cpuset.cpus").exists() or (folder / "cgroup.controllers").exists():
                    leaves.append(folder / ("a" * 64) if containers else folder)
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(mount / name)
        yield stir
    finally:
        for cgroup in reversed(created):
            cgroup.rmdir()
