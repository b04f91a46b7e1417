"""A full history for the cluster: its size in etcd, and the commands that read it."""

import json
import random
import shutil
import sys
import time
import uuid

from benchmarks.cluster import objects
from benchmarks.cluster.commands import timed
from harness import history
from harness.browser import start_browser


def random_team(dice):
    """Every figure has all its digits. One team in ten has pinned CPUs and GPUs."""
    cpu, memory, is_special = dice.uniform(1, 9), dice.uniform(2, 9), dice.random() < 0.1
    special = {"pinned": cpu, "devices": {"nvidia.com/gpu": dice.uniform(1, 8)}} if is_special else {}
    return history.Team(cpu, cpu * dice.uniform(1, 2), cpu * dice.uniform(1, 3), gibibytes=memory, requested_gibibytes=memory * dice.uniform(1, 3), pods=dice.uniform(10, 20),
                        unmeasured=dice.random() / 10_000, starting=dice.random() / 1000, **special)


def made_up(lives, has_scopes=False):
    """Each namespace has one quota. With scopes, that has other figures than its namespace."""
    dice = random.Random(1)

    def teams_on(_):
        teams = {}
        for space, life in lives.items():
            teams[f"Namespace/{space}", life] = team = random_team(dice)
            teams[f"ResourceQuota/{space}/compute", life] = random_team(dice) if has_scopes else team
        return teams

    return list(history.full(teams_on))


def add_history(cluster):
    spaces = cluster.api.get("/api/v1/namespaces")["items"]
    for item in made_up({space["metadata"]["name"]: space["metadata"]["uid"][:8] for space in spaces if space["metadata"]["name"].startswith("team-")}):
        cluster.api.add(item)


def measure_sizes(server):
    figures = []
    for quotas, has_scopes, most in [(100, False, 1), (100, True, 1), (10_000, False, 64), (10_000, True, 64)]:
        items = made_up({objects.space_name(number): uuid.uuid4().hex[:8] for number in range(quotas)}, has_scopes)
        for item in items:
            item["metadata"]["name"] += f"-{len(figures)}"
        size = server.growth_per_write(items, len(items)) * len(items) / 1e6
        figures.append((f"Full history of {quotas} quotas{' with scopes' * has_scopes}, MB of etcd", size, most))
    return figures


def share_of_writes(pages, growth):
    """The open days are part of the UsageTotals. Each day is then written once more, which is too little to show."""
    return "Growth of etcd by the history, KB/s", growth * sum(len(json.dumps(page["spec"]["days"])) for page in pages) / len(json.dumps(pages)), 50


def measure_commands(api, folder, keep):
    page = folder / "report.html"
    for arguments in (["statement", f"--since={history.today(-30)}"], ["advise"], ["report", page]):
        _, seconds, mebibytes = timed(api, folder, *arguments)
        print(f"{arguments[0]}: {seconds:.1f} s, {mebibytes:.0f} MiB", file=sys.stderr)
    print(f"the page has {page.stat().st_size / 1e6:.1f} MB", file=sys.stderr)
    with start_browser() as browser:
        loads = []
        for _ in range(3):
            browser.get("about:blank")
            began = time.monotonic()
            browser.get(page.as_uri())
            browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
            loads.append(time.monotonic() - began)
        assert browser.get_log("browser") == [] and browser.find_elements("css selector", "#quotas tbody tr")
        if keep:
            browser.save_screenshot(str(keep / "report.png"))
            shutil.copy(page, keep)
    return [("The report loads and is painted, s", max(loads), 3)]
