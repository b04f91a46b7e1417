"""Runs the real binary."""

import contextlib
import http.client
import json
import os
import re
import ssl
import subprocess
import urllib.request
from pathlib import Path

from harness import TOP, eventually, series

BINARY = os.environ.get("NODELEDGER", str(TOP / "build/nodeledger"))
# Nothing of the caller's may lead a test to some other cluster.
ENVIRONMENT = {"PATH": os.environ["PATH"], "HOME": "/nonexistent", "NODELEDGER_CONFIG": "/dev/null"}
ENVIRONMENT |= {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
QUICK = ["--report-interval=2s", "--usage-interval=1s", "--signal-hold=1500ms"]
LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def run(*arguments, env=None, name="nodeledger", **options):
    command = [name, *map(str, arguments)]
    return subprocess.run(command, executable=BINARY, capture_output=True, text=True, timeout=120, env=ENVIRONMENT | (env or {}), **options)


def dump(*arguments, **options):
    result = run("--dump", "--sample=0s", *arguments, **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def matches_golden(name, printed):
    """With UPDATE_GOLDEN set, it makes that so."""
    golden = TOP / "tests/golden" / name
    if os.environ.get("UPDATE_GOLDEN"):
        golden.write_text(printed)
    assert printed == golden.read_text()


class Daemon:
    def __init__(self, log_file, *arguments, env=None, name="nodeledger"):
        self.log_file, self.has_tls = log_file, "--metrics-auth" in arguments
        with open(log_file, "w") as log:
            command = [name, *["--listen=127.0.0.1:0"] * (name == "nodeledger"), *map(str, arguments)]
            self.process = subprocess.Popen(command, executable=BINARY, stderr=log, env=ENVIRONMENT | (env or {}))

    @property
    def log(self):
        return self.log_file.read_text()

    def logs(self, text, seconds=30):
        eventually(lambda: text in self.log, seconds=seconds)

    @property
    def address(self):
        return "127.0.0.1:" + eventually(lambda: re.search(r"listening on \S*:(\d+)", self.log))[1]

    def connect(self, **options):
        if self.has_tls:
            return http.client.HTTPSConnection(self.address, timeout=20, context=ssl._create_unverified_context(), **options)
        return http.client.HTTPConnection(self.address, timeout=20, **options)

    def get(self, path, token=None, **options):
        with contextlib.closing(self.connect(**options)) as connection:
            connection.request("GET", path, headers={"Authorization": f"Bearer {token}"} if token else {})
            reply = connection.getresponse()
            return reply.status, reply.read().decode()

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def is_ready(self):
        return self.get("/readyz")[0] == 200

    def metrics(self):
        return series(self.get("/metrics")[1])

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait()
