"""Writes a history as docs/objects.md describes it, without the product's code."""

import base64
import dataclasses
import datetime
import zlib

from harness import COMPACT
from harness.objects import manifest

DAY = 86_400
ROWS_OF_PAGE = 1200  # about what the product puts in one


@dataclasses.dataclass
class Team:
    """Means over a period, but for the peak. `unmeasured`, `starting` and `full`, which is at the ceiling of CPU, are shares of the time."""

    cpu: float = 0
    peak: float = 0
    requested: float = 0
    pinned: float = 0
    gibibytes: float = 0
    requested_gibibytes: float = 0
    pods: float = 1
    unmeasured: float = 0
    starting: float = 0
    full: float = 0
    devices: dict = dataclasses.field(default_factory=dict)

    def cells(self, name, seconds):
        rates = {"cpuMillis": self.cpu * 1000, "podMillis": self.pods * 1000, "requestedCpuMillis": self.requested * 1000, "memoryKiBSeconds": self.gibibytes * 2**20,
                 "requestedMemoryKiBSeconds": self.requested_gibibytes * 2**20, "pinnedCpuMillis": self.pinned * 1000, "memoryGapMillis": self.unmeasured * self.pods * 1000}
        levels = {"watchedSeconds": seconds, "runningLeadSeconds": -self.starting * self.pods * seconds, "peakMillicores": self.peak * 1000, "peakMiB": self.gibibytes * 1100}
        if name.startswith("Namespace/"):
            levels |= {"peakGuaranteedMillicores": self.peak * 1000} if self.pinned else {}
        else:
            levels |= {"peakRequestedMillicores": self.requested * 1000, "peakRequestedMiB": self.requested_gibibytes * 1024, "cpuFullSeconds": self.full * seconds}
        figures = {column: rate * seconds for column, rate in rates.items()} | ({} if name.startswith("NoQuota/") else levels)
        return {column: round(each) for column, each in figures.items()} | {"deviceMillis": {device: round(count * 1000 * seconds) for device, count in self.devices.items()}}


def today(offset=0):
    return datetime.datetime.now(datetime.UTC).date() + datetime.timedelta(offset)


def life_of(api, space):
    return api.get(f"/api/v1/namespaces/{space}")["metadata"]["uid"][:8]


def namespace_of(name):
    parts = name.split("/")
    return parts[1] if parts[0] == "Namespace" or len(parts) > 2 else ""


def pack(rows):
    text = COMPACT({column: [row.get(column) for row in rows] for column in dict.fromkeys(column for row in rows for column in row)})
    packer = zlib.compressobj(wbits=31, strategy=zlib.Z_FILTERED)
    return base64.b64encode(packer.compress(text.encode()) + packer.flush()).decode()


def specs(period, teams, days=None):
    """`teams` is by id and life. A month has `days`."""
    seconds = DAY * len(days or [1])
    order = sorted(teams, key=lambda key: (namespace_of(key[0]), key[1], key[0]))
    rows = [{"id": name, "life": life} | teams[name, life].cells(name, seconds) for name, life in order]
    pages = [rows[first : first + ROWS_OF_PAGE] for first in range(0, len(rows), ROWS_OF_PAGE)]
    heading = {"version": 1, "period": str(period), "pages": len(pages), "edition": 1, "coveredSeconds": seconds} | ({"days": days} if days else {})
    return [heading | {"page": number, "rows": pack(page)} for number, page in enumerate(pages, 1)]


def objects(period, teams, days=None):
    labels = {"nodeledger.io/month": str(period)[:7]}
    return [manifest("nodeledger.io/v1alpha1", "UsageHistory", f"{'month' if days else 'day'}-{period}-page-{spec['page']}", None, labels, spec=spec) for spec in specs(period, teams, days)]


def full(teams_on):
    """The 35 days and 13 months before today. A month is like its last Wednesday."""
    for offset in range(-35, 0):
        yield from objects(today(offset), teams_on(today(offset)))
    last = today()
    for _ in range(13):
        last = last.replace(day=1) - datetime.timedelta(1)
        yield from objects(str(last)[:7], teams_on(last - datetime.timedelta((last.weekday() - 2) % 7)), list(range(1, last.day + 1)))
