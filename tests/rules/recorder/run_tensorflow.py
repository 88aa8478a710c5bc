"""Runs a case as a graph in a TensorFlow session."""

from __future__ import annotations

from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_library, op_def_registry

from recorder.syntax import Body, Call, Case, Tensor, Term, Word
from recorder.values import Array, Group, Result, array_of, plain, typed


def grouped(definition: Any, operands: list[Any]) -> dict[str, Any]:
    """An operator has at most one list among its inputs here, and it takes what the others leave."""
    spare = len(operands) - len(definition.input_arg) + 1
    rest = iter(operands)
    return {
        each.name: [next(rest) for _ in range(spare)] if each.number_attr or each.type_list_attr else next(rest)
        for each in definition.input_arg
    }


def defaults(definition: Any) -> dict[str, None]:
    """The attributes that no input decides. None asks for the default."""
    decided = {
        name for each in definition.input_arg for name in (each.type_attr, each.number_attr, each.type_list_attr)
    }
    return {each.name: None for each in definition.attr if each.name not in decided}


class GraphWriter:
    def __init__(self, run: int) -> None:
        self.run = run
        self.bound: dict[str, Any] = {}
        self.feeds: dict[Any, Array] = {}

    def value(self, term: Term) -> Any:
        match term:
            case Word(text):
                return self.bound[text]
            case Tensor(data=None):
                array = array_of(term, self.run)
                fed = tf.compat.v1.placeholder(tf.as_dtype(array.dtype), term.shape)
                self.feeds[fed] = array
                return fed
            case Tensor():
                return tf.constant(array_of(term, self.run))
            case Call():
                return self.call(term).outputs[0]
        raise SyntaxError(f"{term} is no input")

    def function(self, body: Body, operands: list[Any]) -> Any:
        """Its parameters are like the last of the operands."""

        def compute(*parameters: Any) -> list[Any]:
            self.bound.update(zip(body.parameters, parameters, strict=True))
            return [self.value(result) for result in body.results]

        passed = operands[len(operands) - len(body.parameters) :]
        function = tf.function(compute, autograph=False).get_concrete_function(
            *(tf.TensorSpec(None, each.dtype) for each in passed)
        )
        function.add_to_graph(tf.compat.v1.get_default_graph())
        return function

    def attribute(self, term: Term, operands: list[Any]) -> Any:
        if isinstance(term, list):
            return [self.attribute(item, operands) for item in term]
        if isinstance(term, Tensor):
            return tf.make_tensor_proto(array_of(term, self.run))
        return self.function(term, operands) if isinstance(term, Body) else plain(term)

    def call(self, call: Call) -> Any:
        operands = [self.value(term) for term in call.positional]
        definition = op_def_registry.get(call.name)
        arguments = grouped(definition, operands)
        arguments |= {key: self.attribute(term, operands) for key, term in call.named.items()}
        if "shape" in call.named:
            arguments["shape"] = [None if size < 0 else size for size in arguments["shape"]]
        return op_def_library._apply_op_helper(call.name, **defaults(definition) | arguments)[2]


def run_case(case: Case, run: int) -> list[Result]:
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        writer = GraphWriter(run)
        for names, term in case.steps:
            values = writer.call(term).outputs if isinstance(term, Call) else [writer.value(term)]
            writer.bound.update(zip(names, values, strict=False))
        operation = writer.call(case.call)
        tensors = [each for each in operation.outputs if each.dtype != tf.resource]
        arrays = iter(session.run([operation, tensors], writer.feeds)[1])
    return [
        Group("opaque") if each.dtype == tf.resource else typed(np.asarray(next(arrays))) for each in operation.outputs
    ]
