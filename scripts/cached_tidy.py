"""Runs clang-tidy on every file of a finished Ninja build, except those that passed before with the same inputs."""

import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent


@functools.cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def resolved(path: Path) -> Path:
    return path.resolve()


def inputs_by_source(build: Path) -> dict[Path, list[Path]]:
    """Each source file with all that it includes, as the compiler told Ninja."""
    listing = subprocess.run(["ninja", "-C", build, "-t", "deps"], check=True, capture_output=True, text=True).stdout
    records = [[resolved(build / line.strip()) for line in record.splitlines()[1:]] for record in listing.split("\n\n")]
    return {files[0]: files for files in records if files}


def cache_key(source: Path, command: str, inputs: list[Path], version: str) -> str:
    """The same in every checkout, wherever it is."""
    settings = [folder / ".clang-tidy" for folder in source.parents if folder.is_relative_to(TOP)]
    contents = sorted(digest(path) for path in inputs + settings if path.exists())
    return hashlib.sha256(json.dumps([version, command.replace(str(TOP), ""), contents]).encode()).hexdigest()


def lint(build: Path, source: Path, stamp: Path) -> bool:
    result = subprocess.run(["clang-tidy", "--quiet", "-p", build, source], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main(build: Path, cache: Path) -> int:
    cache.mkdir(parents=True, exist_ok=True)
    version = digest(Path("/usr/bin/clang-tidy"))
    inputs = inputs_by_source(build)
    entries = json.loads((build / "compile_commands.json").read_text())
    stamps: dict[Path, Path] = {}
    for entry in entries:
        source = Path(entry["file"]).resolve()
        stamps[source] = cache / cache_key(source, entry["command"], inputs[source], version)
    pending = [source for source, stamp in stamps.items() if not stamp.exists()]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failed = list(pool.map(lambda source: lint(build, source, stamps[source]), pending)).count(False)
    print(f"clang-tidy: {len(stamps)} files, {len(stamps) - len(pending)} unchanged, {failed} with findings")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
