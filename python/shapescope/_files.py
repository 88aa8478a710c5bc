"""The files through which models and tensors reach the program."""

import json
import os
import shutil
import struct
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

KEPT_SECONDS = 24 * 60 * 60

DTYPE_CODES = {"bool": "BOOL", "bfloat16": "BF16", "complex64": "C64"}
DTYPE_CODES |= {f"float{bits}": f"F{bits}" for bits in (16, 32, 64)}
DTYPE_CODES |= {f"{kind}{bits}": f"{kind[0].upper()}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)}


@dataclass(frozen=True)
class Recorded:
    dtype: str
    shape: tuple[int, ...]
    data: bytes


def new_folder() -> Path:
    """A window reads its files long after the call that opened it, so they go only a day later."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "shapescope" / "python"
    home.mkdir(parents=True, exist_ok=True)
    for old in home.iterdir():
        if time.time() - old.stat().st_mtime > KEPT_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    return Path(tempfile.mkdtemp(dir=home))


def write_tensors(tensors: Mapping[str, Recorded], path: Path) -> Path:
    """As safetensors, without those of a dtype that it lacks."""
    kept = {name: tensor for name, tensor in tensors.items() if tensor.dtype in DTYPE_CODES}
    header = {}
    offset = 0
    for name, tensor in kept.items():
        end = offset + len(tensor.data)
        header[name] = {"dtype": DTYPE_CODES[tensor.dtype], "shape": tensor.shape, "data_offsets": [offset, end]}
        offset = end
    text = json.dumps(header).encode()
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(text)) + text)
        file.writelines(tensor.data for tensor in kept.values())
    return path
