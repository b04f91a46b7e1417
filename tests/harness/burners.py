"""The lab's two busy pods under one ceiling of 500m."""

from harness.api import load, path_of
from harness.objects import ENFORCE

SCENARIO = load("tests/lab/scenarios/shared-cpu-ceiling.yaml")
DEPARTMENT = SCENARIO[1]
KUBELETS = ["50000 100000"] * 2
HALVES = ["25000 100000"] * 2


class Burners:
    def __init__(self, lab):
        self.lab = lab
        uids = [lab.get(path_of(item))["metadata"]["uid"].replace("-", "_") for item in SCENARIO[-2:]]
        self.cgroups = [f"/sys/fs/cgroup/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod{uid}.slice" for uid in uids]

    def opt_in(self):
        self.lab.patch(path_of(DEPARTMENT), {"metadata": {"annotations": {ENFORCE: "cpu"}}})

    def cpu_max(self):
        return self.lab.ssh("cat " + " ".join(folder + "/cpu.max" for folder in self.cgroups)).splitlines()

    def millicores(self, seconds):
        """Measured without nodeledger."""
        sample = "cut -d' ' -f1 /proc/uptime; " + "; ".join(f"head -1 {folder}/cpu.stat | cut -d' ' -f2" for folder in self.cgroups)
        start, a0, b0, end, a1, b1 = map(float, self.lab.ssh(f"{sample}; sleep {seconds}; {sample}").split())
        rates = [(after - before) / (end - start) / 1000 for before, after in ((a0, a1), (b0, b1))]
        print(rates)
        return rates

    def signal_second(self, name):
        self.lab.ssh(f"kill -{name} $(cat {self.cgroups[1]}/*/cgroup.procs)")

    def are_over_their_ceiling(self):
        status = self.lab.usage("batch", "department")
        return {each["type"]: each["status"] for each in status["conditions"]}["OverCeiling"] == "True"
