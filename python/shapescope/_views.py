"""The calls that end in a window, or in a notebook in a picture."""

import json
import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _onnxruntime, _torch
from ._files import new_folder, write_tensors
from ._program import ShapescopeError, flags_of, framework, program, run, start
from ._staging import DynamicAxes, Staged, stage

ON_THE_CPU = ("CPUExecutionProvider",)


@dataclass(frozen=True)
class View:
    """Files and flags that Shapescope can show, now or again."""

    arguments: Sequence[str]
    divergence: dict[str, Any] | None = (
        None  # of `compare_runs`: the first `value` and `node` that differ, and a `message`
    )

    def open(self) -> None:
        if sys.platform == "linux" and not any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY")):
            raise ShapescopeError("There is no display; pass window=False, and call screenshot(path) on the result.")
        start(self.arguments)

    def screenshot(self, path: str | os.PathLike[str], width: int = 1400, height: int = 900) -> None:
        run(["--screenshot", os.fspath(path), "--size", f"{width}x{height}", *self.arguments])

    def _repr_png_(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            picture = Path(folder) / "view.png"
            self.screenshot(picture)
            return picture.read_bytes()


def is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def presented(view: View, window: bool | None) -> View:
    if window or (window is None and not is_in_notebook()):
        view.open()
    return view


def exported_program_of(staged: Staged) -> Any:
    """None for a model that ONNX Runtime has to run."""
    if staged.program is not None:
        return staged.program
    kind = json.loads(run(["info", str(staged.path), "--json"]))["format"]
    if kind not in ("onnx", "pt2"):
        raise ShapescopeError(f"Only ONNX models and PyTorch's exported programs can be run, and this is {kind}.")
    return None if kind == "onnx" else framework("torch").export.load(staged.path)


def write_recording(staged: Staged, inputs: Any, providers: Sequence[Any], folder: Path) -> Path:
    exported = exported_program_of(staged)
    if exported is None:
        tensors = _onnxruntime.record(staged.path, inputs, providers, folder)
    else:
        tensors = _torch.record(exported, inputs)
    return write_tensors(tensors, folder / "run.safetensors")


def show(
    model: Any,
    inputs: Any = None,
    dynamic_axes: DynamicAxes | None = None,
    *,
    window: bool | None = None,
    **options: Any,
) -> View:
    """Opens a path, an ONNX model, an ExportedProgram, a GraphModule, or a module with example inputs.

    `dynamic_axes` is like {"x": {0: "batch"}}, by the names of the arguments of `forward`.
    """
    program()  # before an export that may take long
    staged = stage(model, new_folder(), inputs, dynamic_axes)
    return presented(View([str(staged.path), *staged.flags, *flags_of(options)]), window)


def measure(
    model: Any,
    inputs: Any,
    dynamic_axes: DynamicAxes | None = None,
    *,
    tensors: bool = False,
    runs: int = 6,
    providers: Sequence[Any] = ON_THE_CPU,
    window: bool | None = None,
    **options: Any,
) -> View:
    """Runs the model in this process, and opens it with each node's time and, if asked, each of its tensors."""
    program()
    folder = new_folder()
    staged = stage(model, folder, inputs, dynamic_axes)
    exported = exported_program_of(staged)
    if exported is None:
        data = [_onnxruntime.write_times(staged.path, inputs, runs, providers, folder)]
    else:
        data = [_torch.write_times(exported, inputs, runs, folder)]
    if tensors:
        data.append(write_recording(staged, inputs, providers, folder))
    return presented(View([str(staged.path), *staged.flags, *flags_of({"data": data, **options})]), window)


def compare_runs(
    a: Any,
    b: Any,
    inputs: Any,
    *,
    providers: Sequence[Any] = ON_THE_CPU,
    window: bool | None = None,
    **options: Any,
) -> View:
    """Runs both models in this process, and opens them at the first tensor in which `b` departs from `a`."""
    program()
    paths = []
    data = []
    for model in (a, b):
        folder = new_folder()
        staged = stage(model, folder, inputs)
        paths.append(str(staged.path))
        data.append(write_recording(staged, inputs, providers, folder))
    report = json.loads(run(["diff", *paths, "--json", *flags_of({"data": data})]))
    return presented(View(["--compare", *paths, *flags_of({"data": data, **options})], report["divergence"]), window)
