"""Runs the compiler, with warnings as errors, and clang-tidy on each batch of a build. Usage: compilers.py BUILD

MinGW checks the program's own sources too, as if for Windows. It has only this system's Qt headers, so it cannot link.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CONFIG = ROOT / ".clang-tidy"
# g++ takes each file of a batch for a header, in which a class should have no member of an anonymous namespace's type.
CHECK_ONLY = ["-fsyntax-only", "-Wno-subobject-linkage"]


def passes(command: list[str], folder: str) -> bool:
    result = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    print(re.sub(r"(?m)^\d+ warnings? generated\.\n", "", result.stdout), end="", flush=True)
    return result.returncode == 0


def for_windows(command: list[str], source: str) -> list[str]:
    """The libraries' headers come after MinGW's own, so that the C library is that of Windows."""
    flags = command[1 : command.index("-o")]
    return ["x86_64-w64-mingw32-g++-posix", *flags, "-idirafter", "/usr/include", *CHECK_ONLY, source]


def windows_commands(batches: list[dict[str, str]]) -> list[list[str]]:
    commands = []
    for batch in batches:
        command = shlex.split(batch["command"])
        if "platform-posix" in batch["file"]:
            commands += [for_windows(command, str(each)) for each in ROOT.glob("core/platform/windows/*.cpp")]
        elif "/batches/" in batch["file"]:
            commands.append(for_windows(command, batch["file"]))
    return commands


def main(build: Path) -> int:
    entries = json.loads((build / "compile_commands.json").read_text())
    batches = [entry for entry in entries if re.search(r"/(batches|Unity)/", entry["file"])]
    tidy = ["clang-tidy-16", "-p", str(build), "--quiet", f"--config-file={CONFIG}"]
    commands = [[*tidy, each["file"]] for each in batches]
    commands += [[*shlex.split(each["command"]), *CHECK_ONLY] for each in batches]
    folders = [each["directory"] for each in batches] * 2
    further = windows_commands(batches)
    commands += further
    folders += [str(build)] * len(further)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(passes, commands, folders))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
