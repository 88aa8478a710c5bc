"""Turns whatever the caller has into a file."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _torch
from ._program import ShapescopeError, flags_of, framework

DynamicAxes = Mapping[str, Mapping[int, str]]


@dataclass(frozen=True)
class Staged:
    path: Path
    flags: Sequence[str] = field(default_factory=list)
    program: Any = None  # the ExportedProgram that the file holds, if it is at hand


def file_name(name: str) -> str:
    return re.sub(r"\W+", "_", name)[:60] or "graph"


def stage(model: Any, folder: Path, inputs: Any = None, dynamic_axes: DynamicAxes | None = None) -> Staged:
    if isinstance(model, (str, os.PathLike)):
        return Staged(Path(model).absolute())
    if hasattr(model, "ir_version") and hasattr(model, "SerializeToString"):
        return Staged(write_proto(model, folder / f"{file_name(model.graph.name)}.onnx"))
    if hasattr(model, "mlir_module") and hasattr(model, "in_avals"):
        path = folder / f"{file_name(model.fun_name)}.mlir"
        path.write_text(model.mlir_module(), encoding="utf-8")
        return Staged(path)
    if any(isinstance(model, sys.modules[each].Model) for each in ("keras", "tf_keras") if each in sys.modules):
        path = folder / f"{file_name(model.name)}.keras"
        model.save(str(path))
        return Staged(path)
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(model, (torch.nn.Module, torch.export.ExportedProgram)):
        raise ShapescopeError(f"A {type(model).__name__} is no path, and no model of ONNX, PyTorch, Keras or JAX.")
    name = "program" if isinstance(model, torch.export.ExportedProgram) else type(model).__name__
    if isinstance(model, torch.jit.ScriptModule):
        model.save(str(folder / f"{name}.pt"))
        return Staged(folder / f"{name}.pt")
    if isinstance(model, torch.fx.GraphModule) and inputs is None:
        (folder / "graph.txt").write_text(model.print_readable(print_output=False), encoding="utf-8")
        return Staged(folder / "graph.txt")
    program = _torch.exported(model, inputs, dynamic_axes or {})
    torch.export.save(program, folder / f"{name}.pt2")
    return Staged(
        folder / f"{name}.pt2", flags_of({"input": _torch.named_shapes(program, dynamic_axes or {})}), program
    )


def write_proto(model: Any, path: Path) -> Path:
    if model.ByteSize() < 2**31:
        path.write_bytes(model.SerializeToString())
    else:
        copy = type(model)()  # saving takes the weights out of what it is given
        copy.CopyFrom(model)
        framework("onnx").save(copy, path, save_as_external_data=True, location="model.data")
    return path
