#!/usr/bin/env python3
"""Compiles each source and installed header by itself, since a unity build hides a missing include.

Needs the build folder that Testing/run.sh makes. It checks the files that .ci/affected lets through.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def compilers() -> dict[str, list[str]]:
    """The compiler and its options for each file that the build compiles, without the output and input."""
    found = {}
    for entry in json.loads((ROOT / "build/compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        found[entry["file"]] = words[: words.index("-o")]
    return found


def sources(units: dict[str, list[str]]) -> dict[str, list[str]]:
    """Those that share a unit with another. The build has compiled the rest by themselves."""
    found = {}
    for unit, compiler in units.items():
        included = re.findall(r'#include "(.+\.cxx)"', Path(unit).read_text())
        if len(included) > 1:
            found.update(dict.fromkeys(included, compiler))
    return found


def headers(units: dict[str, list[str]], prefix: Path) -> dict[str, list[str]]:
    """As a user's program sees them: installed, with none of the source tree in reach."""
    install = ["cmake", "--install", "build", "--component", "Development", "--prefix", str(prefix)]
    subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
    example = next(compiler for unit, compiler in units.items() if "RotateImage" in unit)
    compiler = [word for word in example if not word.startswith(f"-I{ROOT}/Modules")]
    return {str(header): [*compiler, f"-I{header.parent}"] for header in prefix.rglob("*.h")}


def errors_of(file: str, compiler: list[str]) -> str:
    command = [*compiler, "-fsyntax-only", "-x", "c++", "-"]
    done = subprocess.run(command, input=f'#include "{file}"\n', text=True, capture_output=True, check=False)
    return f"{file} does not compile by itself:\n{done.stderr}" if done.returncode != 0 else ""


def main() -> int:
    os.chdir(ROOT)
    with tempfile.TemporaryDirectory() as prefix, ThreadPoolExecutor(os.cpu_count()) as pool:
        units = compilers()
        files = sources(units) | headers(units, Path(prefix))
        affected = subprocess.check_output(".ci/affected", input="\n".join(files), text=True).splitlines()
        failures = list(filter(None, pool.map(lambda file: errors_of(file, files[file]), affected)))
    print(*failures, f"{len(affected) - len(failures)} of {len(affected)} files compile by themselves.", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
