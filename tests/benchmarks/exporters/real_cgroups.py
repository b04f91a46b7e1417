"""A kubelet's tree of empty cgroups, below one of our own in each hierarchy."""

import contextlib
import os
import shutil
from pathlib import Path

MOUNTS = Path("/sys/fs/cgroup")


@contextlib.contextmanager
def real_cgroups(node, containers, hierarchy):
    """`hierarchy` is "host", or "unified" for the version 2 tree of a hybrid host, on which the sampler loads."""
    name, created = f"nodeledger-benchmark-{os.getpid()}-{node.name}", []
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

    shutil.rmtree(node.cgroups)
    try:
        for link, mount in links.items():
            add(mount / name)
            add(mount / name / "kubepods")
            for running in node.pods:
                folder = mount / name / "kubepods" / f"pod{running['metadata']['uid']}"
                for cgroup in [folder, *(folder / (letter * 64) for letter in "ab"[:containers])]:
                    add(cgroup)
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(mount / name)
        yield
    finally:
        for cgroup in reversed(created):
            cgroup.rmdir()
