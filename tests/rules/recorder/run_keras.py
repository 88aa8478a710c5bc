"""Runs a case as a layer or an operation of Keras 3, or as the function of TensorFlow that Keras 2 wraps."""

from __future__ import annotations

import inspect
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras.src.ops import core, image, linalg, math, nn, numpy

from recorder.syntax import Body, Call, Case, Tensor, Term, Word
from recorder.values import Result, array_of, typed

OPERATIONS = (numpy, nn, math, core, linalg, image)
FUNCTIONS = (tf, tf.math, tf.nn, tf.linalg, tf.image, tf.signal, tf.random)


def lookup(homes: tuple[Any, ...], name: str) -> Any:
    return next(getattr(home, name) for home in homes if hasattr(home, name))


def argument(term: Term, run: int) -> Any:
    match term:
        case list():
            return [argument(item, run) for item in term]
        case Word(text):
            return ... if text == "..." else text
        case Tensor():
            return tf.constant(array_of(term, run))
        case Call("@tuple", items):
            return tuple(argument(items, run))
        case Call("@slice", items):
            return slice(*argument(items, run))
        case Call():
            return result_of(term, "ops", run)
    return term


def layer_of(call: Call, settings: dict[str, Any]) -> Any:
    """A wrapper's layer is its body, or has the settings that the wrapper does not take."""
    body = call.named.get("body")
    if isinstance(body, Body) and isinstance(inner := body.results[0], Call):
        named = {key: argument(term, 0) for key, term in inner.named.items()}
        return getattr(keras.layers, call.name)(layer_of(inner, named))
    if call.name == "Bidirectional":
        own = {key: settings.pop(key) for key in ("merge_mode",) if key in settings}
        return keras.layers.Bidirectional(getattr(keras.layers, settings.pop("layer"))(**settings), **own)
    return getattr(keras.layers, call.name)(**settings)


def result_of(call: Call, domain: str, run: int) -> Any:
    positional = argument(call.positional, run)
    named = {key: argument(term, run) for key, term in call.named.items()}
    if call.name[0].islower():
        return lookup(FUNCTIONS, call.name)(*positional, **named)
    kind = lookup(OPERATIONS, call.name) if domain == "ops" else getattr(keras.layers, call.name)
    taken = set(inspect.signature(kind.call).parameters) - set(inspect.signature(kind.__init__).parameters)
    passed = {key: value for key, value in named.items() if key in taken}
    # Any other tensor is a weight, and the layer makes its own.
    settings = {key: value for key, value in named.items() if key not in taken and not tf.is_tensor(value)}
    return (kind(**settings) if domain == "ops" else layer_of(call, settings))(*positional, **passed)


def run_case(case: Case, run: int) -> list[Result]:
    return [typed(np.asarray(each)) for each in tf.nest.flatten(result_of(case.call, case.setting.domain, run))]
