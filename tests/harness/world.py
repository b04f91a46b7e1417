"""A node on which seeded random pods come and go, and a record of every figure that its agent tries to publish."""

import json
import os
import random

from harness import GI, eventually, triples
from harness.api import TOPOLOGIES, path_of
from harness.objects import container, pod


class World:
    def __init__(self, api, node, space, proxy, seed):
        self.api, self.node, self.space, self.proxy = api, node, space, proxy
        self.random = random.Random(f"{os.environ.get('SEED', 1)} {seed}")
        self.running, self.count = {}, 0  # pods by their one CPU
        self.offline, self.huge_pages = set(), 64
        # Podresources hides CPU 7, so a figure that ignores the checkpoints is a false one.
        node.admit(self.create("with-init"), unlisted={"init": {"cpus": [7]}}, main={"cpus": [6]})
        self.truths = [self.truth()]

    def create(self, name):
        return self.api.start_pod(pod(name, container(cpu="1", memory="1Gi"), namespace=self.space), self.node.name)

    def truth(self):
        online = [set(range(4)) - self.offline, set(range(4, 8)) - self.offline]
        cpus = [f"{len(zone)}/{len(zone - {0})}/{len(zone - {0, 6, 7} - set(self.running))}" for zone in online]
        return cpus, [f"{self.huge_pages}Mi", "64Mi"]

    @staticmethod
    def figures(topology):
        return triples(topology), [each.split("/")[0] for each in triples(topology, "hugepages-2Mi")]

    def note(self):
        self.truths.append(self.truth())

    def allocate(self, created=None):
        cpu = self.random.choice(sorted({1, 2, 3, 4, 5} - set(self.running) - self.offline))
        self.count += 1
        self.running[cpu] = created or self.create(f"pod-{self.count}")
        self.note()
        self.node.admit(self.running[cpu], main={"cpus": [cpu], "memory": [("memory", GI, [cpu // 4])]})

    def release(self):
        """Like the kubelet, it drops the entry only with the next admission."""
        gone = self.running.pop(self.random.choice(sorted(self.running)))
        self.note()
        self.node.end(gone)
        self.api.must("DELETE", path_of(gone))
        del self.node.checkpointed[gone["metadata"]["uid"]]

    def change(self):
        self.release() if len(self.running) > self.random.randrange(4) else self.allocate()

    def settles(self):
        eventually(lambda: self.figures(self.api.topology(self.node.name)), self.truth())

    def churns(self, changes=2):
        for _ in range(changes):
            self.change()
            self.settles()

    def falsehoods(self):
        """What the agent sent that was never so, or that goes back before something that it had sent."""
        position, false = 0, []
        for path, body in list(self.proxy.writes):
            if path.startswith(TOPOLOGIES) and b"zones" in body:
                sent = self.figures(json.loads(body))
                position = self.truths.index(sent, position) if sent in self.truths[position:] else false.append(sent) or position
        return false
