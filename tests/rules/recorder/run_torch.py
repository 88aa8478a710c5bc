"""Runs a case in PyTorch, eagerly and on the CPU."""

from __future__ import annotations

import functools
import importlib
import math
import operator
import re
import warnings
from typing import Any

import numpy as np
import torch

from recorder.syntax import Body, Call, Case, Tensor, Term, Word
from recorder.values import Group, Result, Typed, array_of, typed

# These register further operators.
for library in ("torchvision", "torch.ao.quantization.fx._decomposed", "torch._higher_order_ops.wrap"):
    importlib.import_module(library)
torch.set_num_threads(1)
warnings.simplefilter("ignore")

HOMES = {"torch": torch, "Tensor": torch.Tensor, "operator": operator, "math": math}
SPREADS_TUPLES = ("pt2", "executorch")  # there a node with one output takes the first of several results


def find(name: str) -> Any:
    if "::" in name:
        name = "torch.ops." + name.replace("::", ".")
    home, *path = name.split(".")
    found = functools.reduce(getattr, path, HOMES[home])
    is_property = home == "Tensor" and not callable(found)
    return found.__get__ if is_property else found


class Evaluator:
    def __init__(self, case: Case, run: int) -> None:
        self.format = case.setting.format
        self.run = run
        self.bound: dict[str, Any] = {"...": ...}

    def value(self, term: Term) -> Any:
        match term:
            case list():
                return [self.value(item) for item in term]
            case Word(text) if text.startswith("torch."):
                return find(text)
            case Word(text):
                return self.bound.get(text, text)
            case Tensor("bf16"):
                return torch.from_numpy(array_of(term, self.run).astype(np.float32)).bfloat16()
            case Tensor():
                return torch.tensor(array_of(term, self.run))
            case Body():
                return functools.partial(self.enter, term)
            case Call("@slice"):
                return slice(*self.value(term.positional))
            case Call("@tuple"):
                return tuple(self.value(term.positional))
            case Call():
                return self.call(term)[0]
        return term

    def enter(self, body: Body, *arguments: Any) -> Any:
        self.bound.update(zip(body.parameters, arguments, strict=True))
        results = tuple(self.value(body.results))
        is_condition = len(results) == 1 and results[0].dtype == torch.bool
        return results[0] if is_condition else results

    def call(self, call: Call) -> list[Any]:
        positional = self.value(call.positional)
        result = find(call.name)(*positional, **{name: self.value(term) for name, term in call.named.items()})
        if call.name == "operator.setitem":
            return [positional[0]]  # a graph takes the changed tensor for its result
        spreads = call.count != 1 or (self.format in SPREADS_TUPLES and isinstance(result, tuple | list))
        if not spreads:
            return [result]
        if self.format not in SPREADS_TUPLES and len(result) != call.count:
            raise ValueError(f"it gives {len(result)} results")
        return list(result[: call.count])


def dtype_name(dtype: Any) -> str:
    name = str(dtype).removeprefix("torch.")
    return re.sub("uint|int|float|complex", lambda kind: kind[0][0], name)


def result_of(value: Any) -> Result:
    if isinstance(value, torch.Tensor):
        is_hidden = value.is_quantized or value.dtype == torch.bfloat16 or torch._C._functorch.is_batchedtensor(value)
        elements = None if is_hidden else value.numpy(force=True)
        return Typed(dtype_name(value.dtype), tuple(value.shape), elements)
    is_list = isinstance(value, tuple | list)
    if isinstance(value, int | float) or (is_list and value and all(isinstance(item, int | float) for item in value)):
        return Group("@number", [typed(np.asarray(value))])
    if is_list:
        return Group("@sequence", [result_of(item) for item in value])
    return Group("opaque")


def run_case(case: Case, run: int) -> list[Result]:
    torch.manual_seed(run)
    evaluator = Evaluator(case, run)
    # A case may switch gradients or autocast, and must not leave that to the next.
    with torch.no_grad(), torch.autocast("cpu", enabled=False):
        for names, term in case.steps:
            values = evaluator.call(term) if isinstance(term, Call) else [evaluator.value(term)]
            evaluator.bound.update(zip(names, values, strict=False))
        return [result_of(value) for value in evaluator.call(case.call)]
