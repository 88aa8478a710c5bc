"""The arrays that go into a run, and the text for what comes out."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from recorder.syntax import Tensor, Term, Word

type Array = NDArray[Any]
type Result = Typed | Group

DTYPES: dict[str, np.dtype[Any]] = {
    "bool": np.dtype(np.bool_),
    "str": np.dtype(object),
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "f8e4m3fn": np.dtype(ml_dtypes.float8_e4m3fn),
    **{f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"u{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    **{f"c{bits}": np.dtype(f"complex{bits}") for bits in (64, 128)},
}


@dataclass
class Typed:
    """A tensor that a run gave."""

    dtype: str
    shape: tuple[int, ...]
    elements: Array | None = None


@dataclass
class Group:
    """A sequence, a plain number or another wrapper around results. Without items it is only its word."""

    word: str
    items: list[Result] | None = None


def array_of(tensor: Tensor, run: int) -> Array:
    """Elements that the case leaves open are the same in every run, and safe to divide by or to index with."""
    dtype = DTYPES[tensor.dtype]
    count = math.prod(tensor.shape)
    stated = tensor.feeds[run % len(tensor.feeds)] if tensor.feeds else tensor.data
    elements: Array
    if stated is not None:
        elements = np.array(stated * count if len(stated) == 1 else stated, dtype)
    elif tensor.dtype == "str":
        elements = np.full(count, "a", dtype)
    elif dtype.kind in "biu":
        elements = np.ones(count, dtype)
    else:
        elements = np.random.default_rng(count).uniform(0.1, 0.9, count).astype(dtype)
    return elements.reshape(tensor.shape)


def plain(term: Term) -> Any:
    """An attribute's value, in which a word is a string."""
    if isinstance(term, list):
        return [plain(item) for item in term]
    return term.text if isinstance(term, Word) else term


def dtype_name(dtype: np.dtype[Any]) -> str:
    if dtype.kind in "OSU":
        return "str"
    return next(name for name, known in DTYPES.items() if known == dtype)


def typed(array: Array) -> Typed:
    return Typed(dtype_name(array.dtype), array.shape, array)


def describe_all(runs: list[list[Result]], with_numbers: bool) -> str:
    return ", ".join(describe(list(alike), with_numbers) for alike in zip(*runs, strict=True))


def describe(runs: list[Result], with_numbers: bool) -> str:
    """One result, as all the runs gave it. A size in which they differ depends on data."""
    first = runs[0]
    if isinstance(first, Group):
        if first.items is None:
            return first.word
        items = [each.items or [] for each in runs if isinstance(each, Group)]
        return f"{first.word}({describe_all(items, with_numbers)})"
    axes = zip(*(each.shape for each in runs if isinstance(each, Typed)), strict=True)
    sizes = ["~".join(str(size) for size in sorted({min(axis), max(axis)})) for axis in axes]
    text = f"{first.dtype}[{','.join(sizes)}]"
    if not with_numbers or first.elements is None:
        return text
    elements = first.elements.astype(int) if first.dtype == "bool" else first.elements
    return text + "{" + ",".join(str(element) for element in elements.flat) + "}"
