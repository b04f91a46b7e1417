"""Runs clang-tidy on every file of a finished Ninja build, except those that passed before with the same inputs."""

import functools
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
BATCH = 12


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


def tidy(build: Path, source: Path, *options: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["clang-tidy", "--quiet", "-p", build, *options, source], capture_output=True, text=True)


def passes_alone(build: Path, source: Path) -> bool:
    result = tidy(build, source)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def joined(sources: list[Path]) -> str:
    """One file's text after the other, without the includes that an earlier one has."""
    lines: list[str] = []
    for source in sources:
        earlier = {line for line in lines if line.startswith("#include")}
        lines += [line for line in source.read_text().splitlines(keepends=True) if line not in earlier]
    return "".join(lines)


def pass_together(build: Path, sources: list[Path]) -> bool:
    """Most of clang-tidy's time goes to the headers, so it is shown all of the files in place of the first."""
    with tempfile.TemporaryDirectory() as folder:
        text, overlay = Path(folder, "joined.cc"), Path(folder, "overlay.json")
        text.write_text(joined(sources))
        stand_in = {"type": "file", "name": str(sources[0]), "external-contents": str(text)}
        overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [stand_in]}))
        return tidy(build, sources[0], f"--vfsoverlay={overlay}", "--extra-arg=-Wno-shadow").returncode == 0


def passing(build: Path, sources: list[Path]) -> list[Path]:
    """Only a file by itself can fail, since private names may clash in a batch."""
    if len(sources) > 1 and pass_together(build, sources):
        return sources
    return [source for source in sources if passes_alone(build, source)]


def main(build: Path, cache: Path) -> int:
    cache.mkdir(parents=True, exist_ok=True)
    version = digest(Path("/usr/bin/clang-tidy"))
    inputs = inputs_by_source(build)
    stamps: dict[Path, Path] = {}
    pending_by_flags: dict[str, list[Path]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        stamps[source] = cache / cache_key(resolved(source), entry["command"], inputs[resolved(source)], version)
        if not stamps[source].exists():
            pending_by_flags.setdefault(entry["command"].rpartition(" -o ")[0], []).append(source)
    batches = [alike[i : i + BATCH] for alike in pending_by_flags.values() for i in range(0, len(alike), BATCH)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for passed in pool.map(functools.partial(passing, build), batches):
            for source in passed:
                stamps[source].touch()
    unchanged = len(stamps) - sum(map(len, batches))
    failed = sum(not stamp.exists() for stamp in stamps.values())
    print(f"clang-tidy: {len(stamps)} files, {unchanged} unchanged, {failed} with findings")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
