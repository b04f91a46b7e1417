"""Runs clang-tidy on every batch of a finished Ninja build, except those that passed before with the same inputs."""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
GCC_ONLY = {"-Wshadow=local", "-Wno-subobject-linkage"}


@functools.cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def resolved(path: Path) -> Path:
    return path.resolve()


def inputs_by_unit(build: Path) -> dict[Path, list[Path]]:
    """Each compiled file with all that it includes, as the compiler told Ninja."""
    listing = subprocess.run(["ninja", "-C", build, "-t", "deps"], check=True, capture_output=True, text=True).stdout
    records = [[resolved(build / line.strip()) for line in record.splitlines()[1:]] for record in listing.split("\n\n")]
    return {files[0]: files[1:] for files in records if files}


def sources_of(unit: Path) -> list[Path]:
    """CMake's file for a batch only includes its sources."""
    return [Path(path) for path in re.findall(r'^#include "(.*)"', unit.read_text(), re.M)] if unit.suffix == ".cxx" else [unit]


def flags_of(command: str) -> list[str]:
    return [flag for flag in shlex.split(command.rpartition(" -o ")[0])[1:] if flag not in GCC_ONLY]


def cache_key(sources: list[Path], flags: list[str], inputs: list[Path]) -> str:
    """The same in every checkout, wherever it is."""
    settings = [folder / ".clang-tidy" for folder in sources[0].parents if folder.is_relative_to(TOP)]
    contents = sorted({digest(path) for path in [Path("/usr/bin/clang-tidy"), *sources, *inputs, *settings] if path.exists()})
    return hashlib.sha256(json.dumps([flags, contents]).replace(str(TOP), "").encode()).hexdigest()


def joined(sources: list[Path]) -> list[tuple[str, str]]:
    """Each file's lines with their places, without the includes that an earlier file has."""
    lines: list[tuple[str, str]] = []
    for source in sources:
        earlier = {line for line, _ in lines if line.startswith("#include")}
        numbered = enumerate(source.read_text().splitlines(keepends=True), 1)
        lines += [(line, f"{source}:{number}") for number, line in numbered if line not in earlier]
    return lines


def passes(sources: list[Path], flags: list[str]) -> bool:
    """Several checks pass over included files, so clang-tidy is shown the text of all in place of the first."""
    lines = joined(sources)
    with tempfile.TemporaryDirectory() as folder:
        text, overlay = Path(folder, "joined.cc"), Path(folder, "overlay.json")
        text.write_text("".join(line for line, _ in lines))
        stand_in = {"type": "file", "name": str(sources[0]), "external-contents": str(text)}
        overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [stand_in]}))
        command = ["clang-tidy", "--quiet", f"--vfsoverlay={overlay}", str(sources[0]), "--", *flags]
        result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        place = re.compile(re.escape(str(sources[0])) + r":(\d+)")
        print(place.sub(lambda found: lines[int(found[1]) - 1][1], result.stdout or result.stderr), flush=True)
    return result.returncode == 0


def main(build: Path, cache: Path) -> int:
    cache.mkdir(parents=True, exist_ok=True)
    inputs = inputs_by_unit(build)
    units = json.loads((build / "compile_commands.json").read_text())

    def check(entry: dict[str, str]) -> str:
        unit = resolved(Path(entry["file"]))
        sources, flags = sources_of(unit), flags_of(entry["command"])
        stamp = cache / cache_key(sources, flags, inputs[unit])
        if stamp.exists():
            return "unchanged"
        if not passes(sources, flags):
            return "failed"
        stamp.touch()
        return "passed"

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(check, units))
    print(f"clang-tidy: {len(units)} batches, {results.count('unchanged')} unchanged, {results.count('failed')} with findings")
    return 1 if "failed" in results else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
