"""Runs ONNX models."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._files import Recorded
from ._program import ShapescopeError, framework, run

FLOAT_TYPES = {"tensor(float)": "float32", "tensor(float16)": "float16", "tensor(double)": "float64"}


def feeds_for(session: Any, inputs: Any) -> dict[str, Any]:
    """Floats take the precision of the model, so that one set of inputs serves both sides of a comparison."""
    numpy = framework("numpy")
    wanted = session.get_inputs()
    if not isinstance(inputs, Mapping):
        given = inputs if isinstance(inputs, (tuple, list)) else [inputs]
        inputs = {each.name: value for each, value in zip(wanted, given, strict=False)}
    feeds = {}
    for each in wanted:
        if each.name not in inputs:
            raise ShapescopeError(f"The model needs the input {each.name}.")
        value = inputs[each.name]
        value = value.detach().cpu() if hasattr(value, "detach") else value
        feeds[each.name] = numpy.asarray(value, dtype=FLOAT_TYPES.get(each.type))
    return feeds


def write_times(model: Path, inputs: Any, runs: int, providers: Sequence[Any], folder: Path) -> Path:
    runtime = framework("onnxruntime")
    options = runtime.SessionOptions()
    options.enable_profiling = True
    options.profile_file_prefix = str(folder / "profile")
    session = runtime.InferenceSession(str(model), options, providers=list(providers))
    feeds = feeds_for(session, inputs)
    for _ in range(runs):
        session.run(None, feeds)
    return Path(session.end_profiling())


def record(model: Path, inputs: Any, providers: Sequence[Any], folder: Path) -> dict[str, Recorded]:
    """It runs a copy in which every value is an output."""
    runtime = framework("onnxruntime")
    numpy = framework("numpy")
    exposed = folder / "exposed.onnx"
    run(["save", str(model), "-o", str(exposed), "--expose", "all"])
    options = runtime.SessionOptions()
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = runtime.InferenceSession(str(exposed), options, providers=list(providers))
    feeds = feeds_for(session, inputs)
    names = [each.name for each in session.get_outputs()]
    arrays = {**feeds, **dict(zip(names, session.run(None, feeds), strict=True))}
    for copy in folder.glob("exposed.onnx*"):
        copy.unlink()
    return {
        name: Recorded(array.dtype.name, array.shape, array.tobytes())
        for name, array in arrays.items()
        if isinstance(array, numpy.ndarray)
    }
