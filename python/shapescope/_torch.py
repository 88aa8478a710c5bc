"""Exports and runs PyTorch models."""

import inspect
import json
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ._files import Recorded
from ._program import ShapescopeError, framework


def call_arguments(inputs: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
    if isinstance(inputs, Mapping):
        return (), dict(inputs)
    return (tuple(inputs) if isinstance(inputs, (tuple, list)) else (inputs,)), {}


def exported(model: Any, inputs: Any, dynamic_axes: Mapping[str, Mapping[int, str]]) -> Any:
    torch = framework("torch")
    if isinstance(model, torch.export.ExportedProgram):
        return model
    if inputs is None:
        raise ShapescopeError("A module needs example inputs, as in show(model, (x,)).")
    args, kwargs = call_arguments(inputs)
    bound = inspect.signature(model.forward).bind(*args, **kwargs)
    given = {**bound.arguments, **bound.kwargs}
    shapes = torch.export.ShapesCollection()
    for name, axes in dynamic_axes.items():
        tensor = given.get(name)
        if not isinstance(tensor, torch.Tensor):
            raise ShapescopeError(f"dynamic_axes names {name}, which is no tensor among the arguments of forward.")
        shapes[tensor] = {axis % tensor.dim(): torch.export.Dim.AUTO for axis in axes}
    # Without this, export fixes each axis that is 1 in the example.
    config = framework("torch.fx.experimental._config")
    with config.patch(backed_size_oblivious=bool(dynamic_axes)):
        return torch.export.export(model, args, kwargs, dynamic_shapes=shapes if dynamic_axes else None)


def named_shapes(program: Any, dynamic_axes: Mapping[str, Mapping[int, str]]) -> dict[str, list[str | None]]:
    """A saved program has only numbers for its symbols, so the names go to Shapescope as flags."""
    shapes = {}
    for node in program.graph.find_nodes(op="placeholder"):
        axes = next((axes for name, axes in dynamic_axes.items() if name.lower() == node.name), None)
        if axes:
            rank = node.meta["val"].dim()
            shapes[node.name] = [axes.get(axis, axes.get(axis - rank)) for axis in range(rank)]
    return shapes


def run_nodes(program: Any, inputs: Any, note: Callable[[Any, Any, float], None]) -> None:
    """Calls `note` with each node, its result and its seconds."""
    torch = framework("torch")
    interpreter = torch.fx.Interpreter(program.graph_module)
    run_node = interpreter.run_node

    def run_and_note(node: Any) -> Any:
        start = time.perf_counter()
        result = run_node(node)
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        note(node, result, time.perf_counter() - start)
        return result

    interpreter.run_node = run_and_note
    with torch.no_grad():
        interpreter.run(*flat_inputs(program, inputs), enable_io_processing=False)


def flat_inputs(program: Any, inputs: Any) -> list[Any]:
    """All but the parameters are copies, since a graph may write to them."""
    torch = framework("torch")
    args, kwargs = call_arguments(inputs)
    keywords = program.call_spec.in_spec.child(1).context
    given = iter(framework("torch.utils._pytree").tree_leaves((args, {name: kwargs[name] for name in keywords})))
    stored = {**program.constants, **program.state_dict}
    kinds = torch.export.graph_signature.InputKind
    examples = [node.meta.get("val") for node in program.graph.find_nodes(op="placeholder")]
    flat = []
    for spec, example in zip(program.graph_signature.input_specs, examples, strict=True):
        value = next(given) if spec.kind == kinds.USER_INPUT else stored[spec.target]
        if isinstance(example, torch.Tensor) and spec.kind != kinds.PARAMETER:
            value = torch.as_tensor(value).to(example.dtype, copy=True)
        flat.append(value)
    return flat


def write_times(program: Any, inputs: Any, runs: int, folder: Path) -> Path:
    seconds: dict[str, list[float]] = defaultdict(list)

    def note(node: Any, result: Any, elapsed: float) -> None:
        if node.op != "call_function" or getattr(node.target, "__name__", "") == "getitem" or result is None:
            return
        # In the file, the parts of a tuple are the node's own results.
        named = next(iter(node.users), node) if isinstance(result, (tuple, list)) else node
        seconds[named.name].append(elapsed)

    for _ in range(runs):
        run_nodes(program, inputs, note)
    counted = {name: times[1:] if runs >= 3 else times for name, times in seconds.items()}
    path = folder / "times.json"
    path.write_text(json.dumps({name: {"Time (us)": 1e6 * sum(each) / len(each)} for name, each in counted.items()}))
    return path


def record(program: Any, inputs: Any) -> dict[str, Recorded]:
    torch = framework("torch")
    tensors = {}

    def note(node: Any, result: Any, _elapsed: float) -> None:
        is_wanted = node.op == "call_function" or node.name in program.graph_signature.user_inputs
        if is_wanted and isinstance(result, torch.Tensor) and result.layout == torch.strided:
            flat = result.detach().cpu().contiguous().reshape(-1).clone()
            dtype = str(result.dtype).removeprefix("torch.")
            tensors[node.name] = Recorded(dtype, tuple(result.shape), flat.view(torch.uint8).numpy().tobytes())

    run_nodes(program, inputs, note)
    return tensors
