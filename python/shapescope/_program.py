"""Finds and calls the program."""

import importlib
import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any


class ShapescopeError(RuntimeError):
    """Its message is one line that names the cause."""


def unpacked_archives() -> list[Path]:
    """The one that this package came in, and then those in the usual places, the newest first."""
    places = [Path("~/.local/opt"), Path("~"), Path("/opt")]
    found = [folder for place in places for folder in place.expanduser().glob("shapescope-*-linux-*")]
    found.sort(key=lambda folder: [int(number) for number in re.findall(r"\d+", folder.name)], reverse=True)
    return [Path(__file__).resolve().parent.parent.parent, *found]


def program() -> str:
    if chosen := os.environ.get("SHAPESCOPE"):
        candidates = [chosen, os.path.join(chosen, "bin", "shapescope")]
    else:
        candidates = ["shapescope", *(str(folder / "bin" / "shapescope") for folder in unpacked_archives())]
    found = next(filter(None, map(shutil.which, candidates)), None)
    if found is None:
        raise ShapescopeError("Install the Shapescope application, or set SHAPESCOPE to the path of its program.")
    return found


def framework(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise ShapescopeError(f"This needs {name}; install it with: pip install {name}") from None


def run(arguments: Sequence[str]) -> str:
    """What it prints. A finding or a difference is a result, and no failure."""
    done = subprocess.run([program(), *arguments], capture_output=True, encoding="utf-8", errors="replace", check=False)
    if done.returncode not in (0, 1):
        lines = done.stderr.strip().splitlines()
        raise ShapescopeError(lines[-1] if lines else f"shapescope ended with status {done.returncode}")
    return done.stdout


def start(arguments: Sequence[str]) -> None:
    """The window outlives this process."""
    quiet = subprocess.DEVNULL
    subprocess.Popen([program(), *arguments], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def flags_of(options: Mapping[str, Any]) -> list[str]:
    """`set={"batch": 2}` is `--set=batch=2`, `free=["a", "b"]` repeats its flag, and `from_` is `--from`."""
    flags = []
    for name, value in options.items():
        flag = "--" + name.rstrip("_").replace("_", "-")
        if value is True:
            flags.append(flag)
        elif isinstance(value, Mapping):
            flags += [f"{flag}={key}={spelled(item)}" for key, item in value.items()]
        elif isinstance(value, (list, tuple)):
            flags += [f"{flag}={item}" for item in value]
        elif value is not None and value is not False:
            flags.append(f"{flag}={value}")
    return flags


def spelled(value: Any) -> str:
    if not isinstance(value, (list, tuple)):
        return str(value)
    if all(isinstance(size, int) for size in value):
        return "x".join(map(str, value)) or "scalar"
    return "[" + ",".join("?" if size is None else str(size) for size in value) + "]"
