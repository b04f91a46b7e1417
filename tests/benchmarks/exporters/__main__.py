"""Measures exporters side by side: each on a made-up node of its own, all on one real API server."""

import argparse
import contextlib
import os
import shlex
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

from benchmarks.exporters.contestant import Contestant, Floor
from benchmarks.exporters.made_up_node import BURST, MadeUpNode
from benchmarks.exporters.real_cgroups import real_cgroups
from harness.api import TOPOLOGIES, path_of
from harness.binary import BINARY
from harness.control_plane import ControlPlane

OURS = f"{shlex.quote(BINARY)} --root={{root}} --kubeconfig={{kubeconfig}} --listen=127.0.0.1:0"
TOPOLOGY_ALONE = " --usage-interval=0s --no-node-state --no-node-usage --no-events --no-dra"
SPACING = 0.1


def parse_arguments():
    parser = argparse.ArgumentParser(prog="scripts/benchmark-exporters", description=__doc__)
    places = "{root}, {sys}, {state}, {socket}, {config}, {kubeconfig}, {node} and {notify}, a file that is touched at each change"
    parser.add_argument("--peer", action="append", default=[], metavar="LABEL=COMMAND", help=f"another exporter, which runs in {{root}}; fills in {places}")
    sizes = {"pods": 110, "pinned": 30, "cpus": 128, "zones": 2, "devices": 0, "starts": 15, "changes": 300, "idle-seconds": 120}
    for name, default in sizes.items():
        parser.add_argument("--" + name, type=int, default=default, help=f"default {default}")
    parser.add_argument("--containers", type=int, default=0, choices=range(3), help="real cgroups below each pod's")
    parser.add_argument("--hierarchy", default="host", choices=["host", "unified", "none"], help="for the real cgroups, which need root")
    parser.add_argument("--life-cycle", action="store_true", help="also create, start and delete each pod in the API")
    return parser.parse_args()


def enter(api, folder, size, stack):
    """Makes each contestant's node."""

    def make(label, template, **settings):
        node = MadeUpNode(folder, f"node-{len(made)}", api, size).start_kubelet()
        stack.callback(node.stop_kubelet)
        node.guests = [] if size.life_cycle else [node.start_pod(f"guest-{i}", True) for i in range(BURST)]
        node.pods += node.guests
        node.is_notified = "{notify}" in template
        places = {"root": node.root, "sys": node.root / "sys", "state": node.state, "socket": node.socket, "node": node.name}
        places |= {"config": node.state / "config.yaml", "kubeconfig": api.kubeconfig, "notify": node.notify_file}
        made.append(Contestant(label, node, [word.format(**places) for word in shlex.split(template)], **settings))
        return node

    made = []
    node = make("nodeledger, topology alone", OURS + TOPOLOGY_ALONE)
    for running in node.pods:
        (node.cgroups / "kubepods" / f"pod{running['metadata']['uid']}").mkdir()
    if size.hierarchy != "none" and os.geteuid() == 0:
        for label, is_busy in {"everything on": False, "everything on, all pods busy": True}.items():
            node = make("nodeledger, " + label, OURS + " --enforce=cpu", is_scraped=True)
            stir = stack.enter_context(real_cgroups(node, size.containers, size.hierarchy))
            made[-1].stir = stir if is_busy else None
    for peer in size.peer:
        make(*peer.split("=", 1), is_peer=True)
    place = SimpleNamespace(api=api, name="floor", root=folder, guests=[None] * BURST)
    return made, Floor("Floor", place, [Path(BINARY).with_name("bare_write"), api.kubeconfig, f"{TOPOLOGIES}/floor"])


def burst(contestant, allocates, life_cycle):
    """Only the bursts count towards CPU per change, so that the others' turns add no idle cost."""
    node, before, last = contestant.node, contestant.cpu_seconds(), 0
    life_cycle = life_cycle and not isinstance(contestant, Floor)
    if life_cycle and allocates:
        node.guests = [node.create_pod(f"guest-{i}", True) for i in range(BURST)]
    for guest in node.guests:
        last = contestant.change(guest, allocates, max(last, time.perf_counter() - SPACING / 2) + SPACING)
        if life_cycle:
            node.run_pod(guest) if allocates else node.api.must("DELETE", path_of(guest))
    time.sleep(0.3)
    contestant.change_cpu = (contestant.change_cpu or 0) + contestant.cpu_seconds() - before


def idle(contestants, seconds):
    time.sleep(2)
    before = [(each.drain(), each.cpu_seconds())[1] for each in contestants]
    for second in range(seconds):
        time.sleep(1)
        for each in contestants:
            each.scrape() if each.is_scraped and second % 60 == 0 else each.note_memory()
            if each.stir and second % 5 == 0:
                each.stir()
    for each, cpu in zip(contestants, before):
        each.idle_cpu, each.idle_writes = (each.cpu_seconds() - cpu) * 60 / seconds, each.drain()


def cell(figure):
    return "" if figure is None else f"{figure:.3g}" if figure < 100 else f"{figure:,.0f}"


def print_table(contestants):
    """The last column divides the first by the best peer."""
    columns = [each.figures() for each in contestants]
    print("| | " + " | ".join(each.label for each in contestants) + " | Ratio |\n|---|" + "---|" * (len(columns) + 1))
    for row, ours in columns[0].items():
        best = min((column[row] for each, column in zip(contestants, columns) if each.is_peer), default=0)
        cells = [cell(column[row]) for column in columns]
        print(f"| {row} | " + " | ".join(cells) + (f" | {ours / best:.2f} |" if best else " | |"))


def main():
    size = parse_arguments()
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nodeledger-")))
        api = ControlPlane(folder / "api")
        stack.callback(api.run, "down")
        api.install()
        exporters, floor = enter(api, folder, size, stack)
        time.sleep(5)  # a new CRD takes no creates at once
        for each in [*exporters, floor]:
            stack.callback(each.stop)
        for _ in range(size.starts):
            for each in [each for each in exporters if not each.is_slow]:
                each.start_afresh()
                time.sleep(0.3)
        time.sleep(3)  # for the first two passes over the cgroups
        floor.adopt(exporters[0].latest)
        for turn in range(size.changes // BURST):
            for each in [each for each in [*exporters, floor] if turn == 0 or not each.is_slow]:
                burst(each, turn % 2 == 0, size.life_cycle)
        idle([*exporters, floor], size.idle_seconds)
        print_table([*exporters, floor])


main()
