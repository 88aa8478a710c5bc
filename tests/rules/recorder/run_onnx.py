"""Runs a case in ONNX Runtime, or in ONNX's reference evaluator."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from recorder.syntax import Body, Call, Case, Tensor, Term, Word
from recorder.values import DTYPES, Group, Result, array_of, plain, typed

IR_VERSION = 11
USUAL_OPSET = 23  # for a case in another domain


def code_of(dtype: str) -> int:
    return int(helper.np_dtype_to_tensor_dtype(DTYPES[dtype]))


def tensor_type(dtype: str, shape: list[int]) -> Any:
    return helper.make_tensor_type_proto(code_of(dtype), shape)


def untyped(names: list[str]) -> list[Any]:
    return [helper.make_empty_tensor_value_info(name) for name in names]


class ModelWriter:
    def __init__(self, case: Case, run: int) -> None:
        self.setting = case.setting
        self.run = run
        self.names = (f"v{number}" for number in itertools.count())
        self.bound: dict[str, str] = {}
        self.nodes: list[Any] = []
        self.inputs: list[Any] = []
        self.constants: list[Any] = []
        self.feeds: dict[str, Any] = {}
        for names, term in case.steps:
            values = self.call(term) if isinstance(term, Call) else [self.value(term)]
            self.bound.update(zip(names, values, strict=False))
        outputs = untyped(self.call(case.call))
        graph = helper.make_graph(self.nodes, "main", self.inputs, outputs, self.constants)
        versions = {"": USUAL_OPSET, self.setting.domain: self.setting.version}
        opsets = [helper.make_opsetid(domain, version) for domain, version in versions.items()]
        self.model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)

    def input(self, declared: Any, feed: Any) -> str:
        name = next(self.names)
        self.inputs.append(helper.make_value_info(name, declared))
        self.feeds[name] = feed
        return name

    def value(self, term: Term) -> str:
        match term:
            case None:
                return ""
            case Word(text):
                return self.bound[text]
            case Tensor(data=None):
                return self.input(tensor_type(term.dtype, term.shape), array_of(term, self.run))
            case Tensor():
                name = next(self.names)
                # Not as raw bytes, on which the runtime's own inference of some operators crashes.
                elements = array_of(term, self.run)
                self.constants.append(helper.make_tensor(name, code_of(term.dtype), term.shape, elements))
                return name
            case Call("@map", [Tensor() as keys, Tensor() as items]):
                feed = dict(zip(array_of(keys, self.run).tolist(), array_of(items, self.run).tolist(), strict=False))
                return self.input(helper.make_map_type_proto(code_of(keys.dtype), tensor_type(items.dtype, [])), feed)
            case Call():
                return self.call(term)[0]
        raise SyntaxError(f"{term} is no input")

    def attribute(self, op: str, term: Term) -> Any:
        if isinstance(term, Tensor):
            return numpy_helper.from_array(array_of(term, self.run))
        if not isinstance(term, Body):
            return plain(term)
        outer, self.nodes = self.nodes, []
        parameters = [next(self.names) for _ in term.parameters]
        self.bound.update(zip(term.parameters, parameters, strict=False))
        results = [self.value(result) for result in term.results]
        inputs = untyped(parameters)
        if op == "Loop":  # the runtime must be told that the counter and the condition are scalars
            inputs[0].type.CopyFrom(tensor_type("i64", []))
            inputs[1].type.CopyFrom(tensor_type("bool", []))
        body = helper.make_graph(self.nodes, next(self.names), inputs, untyped(results))
        self.nodes = outer
        return body

    def call(self, call: Call) -> list[str]:
        inputs = [self.value(term) for term in call.positional]
        attributes = {name: self.attribute(call.name, term) for name, term in call.named.items()}
        outputs = [next(self.names) for _ in range(call.count)]
        self.nodes.append(helper.make_node(call.name, inputs, outputs, domain=self.setting.domain, **attributes))
        return outputs


def result_of(value: Any) -> Result:
    if value is None:
        raise ValueError("the runtime leaves a result out")
    if isinstance(value, list):
        return Group("@sequence", [result_of(item) for item in value])
    if isinstance(value, dict):
        key, item = next(iter(value.items()))
        # Python's floats do not show a width, and maps of ONNX Runtime only ever give out float32.
        return Group("@map", [typed(np.asarray(key)), typed(np.asarray(item, np.float32))])
    return typed(np.asarray(value))


def run_reference(case: Case, run: int) -> list[Result]:
    writer = ModelWriter(case, run)
    return [result_of(value) for value in ReferenceEvaluator(writer.model).run(None, writer.feeds)]


def run_case(case: Case, run: int) -> list[Result]:
    writer = ModelWriter(case, run)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(writer.model.SerializeToString(), options, ["CPUExecutionProvider"])
    results: list[Result] = []
    for output, value in zip(session.get_outputs(), session.run(None, writer.feeds), strict=False):
        result = result_of(value)
        results.append(Group("@optional", [result]) if output.type.startswith("optional") else result)
    return results
