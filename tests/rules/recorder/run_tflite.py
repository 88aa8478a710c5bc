"""Runs a case in TensorFlow's TFLite interpreter, with its built-in kernels."""

from __future__ import annotations

from typing import Any

import flatbuffers
import numpy as np
from flatbuffers import flexbuffers
from tensorflow.lite.python import interpreter as lite
from tensorflow.lite.python import schema_py_generated as schema

from recorder.syntax import Body, Call, Case, Tensor, Term, Word
from recorder.values import DTYPES, Array, Result, Typed, array_of, plain, typed

# Options are named after their operator, except for these.
OPTIONS = {
    "Conv3D": "CONV_3D_TRANSPOSE",
    "FullyConnected": "FULLY_CONNECTED",
    "L2Norm": "L2_NORMALIZATION",
    "Pool2D": "AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D",
    "Random": "RANDOM_UNIFORM RANDOM_STANDARD_NORMAL MULTINOMIAL",
    "Reducer": "MEAN SUM REDUCE_PROD REDUCE_MAX REDUCE_MIN REDUCE_ANY REDUCE_ALL",
    "SequenceRNN": "UNIDIRECTIONAL_SEQUENCE_RNN",
    "DepthwiseConv2D": "DEPTHWISE_CONV_2D",
}
ENUMS = (schema.Padding, schema.ActivationFunctionType, schema.MirrorPadMode, schema.TensorType)
QUANTISED = ("i8", "u8")


def squashed(name: str) -> str:
    return name.replace("_", "").lower()


def tensor_type(dtype: str) -> int:
    name = {"str": "string", "resource": "resource"}.get(dtype) or DTYPES[dtype].name
    return int(getattr(schema.TensorType, name.upper()))


def options_name(op: str) -> str | None:
    stem = next((stem for stem, users in OPTIONS.items() if op in users.split()), op)
    return next((name for name in vars(schema.BuiltinOptions) if squashed(name) == squashed(stem + "Options")), None)


class ModelWriter:
    def __init__(self, case: Case, run: int) -> None:
        self.run = run
        self.model = schema.ModelT()
        self.model.version = 3
        self.model.buffers = [schema.BufferT()]
        self.model.operatorCodes = []
        self.model.subgraphs = []
        self.bound: dict[str, int] = {}
        self.feeds: dict[int, Array] = {}
        self.graph = self.new_graph()
        for names, term in case.steps:
            values = self.call(term) if isinstance(term, Call) else [self.value(term)]
            self.bound.update(zip(names, values, strict=False))
        self.graph.outputs = self.call(case.call)

    def to_bytes(self) -> bytes:
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def new_graph(self) -> Any:
        graph = schema.SubGraphT()
        graph.tensors, graph.operators, graph.inputs = [], [], []
        self.model.subgraphs.append(graph)
        return graph

    def add(self, tensor: Any) -> int:
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def tensor(self, dtype: str, shape: list[int]) -> int:
        tensor = schema.TensorT()
        tensor.name = f"v{len(self.graph.tensors)}"
        tensor.type = tensor_type(dtype)
        tensor.shape = shape
        if dtype in QUANTISED:
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale = [0.5]
            tensor.quantization.zeroPoint = [0]
        return self.add(tensor)

    def value(self, term: Term) -> int:
        match term:
            case None:
                return -1
            case Word(text):
                return self.bound[text]
            case Tensor(data=None):
                index = self.tensor(term.dtype, term.shape)
                self.graph.inputs.append(index)
                self.feeds[index] = array_of(term, self.run)
                return index
            case Tensor():
                index = self.tensor(term.dtype, term.shape)
                self.graph.tensors[index].buffer = len(self.model.buffers)
                self.model.buffers.append(schema.BufferT())
                self.model.buffers[-1].data = np.frombuffer(array_of(term, self.run).tobytes(), np.uint8)
                return index
            case Call("@state", [Tensor() as state]):
                index = self.tensor(state.dtype, state.shape)
                self.graph.tensors[index].isVariable = True
                return index
            case Call():
                return self.call(term)[0]
        raise SyntaxError(f"{term} is no input")

    def body(self, body: Body, operands: list[int]) -> int:
        """Its parameters are like the last of the operands."""
        index = len(self.model.subgraphs)
        outer, self.graph = self.graph, self.new_graph()
        passed = operands[len(operands) - len(body.parameters) :]
        self.graph.inputs = [self.add(outer.tensors[operand]) for operand in passed]
        self.bound.update(zip(body.parameters, self.graph.inputs, strict=False))
        self.graph.outputs = [self.value(result) for result in body.results]
        self.graph = outer
        return index

    def set_options(self, operator: Any, call: Call) -> None:
        name = options_name(call.name)
        if name is None:
            if call.named:
                raise SyntaxError(f"{call.name} has no options")
            return
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, name)
        operator.builtinOptions = getattr(schema, name + "T")()
        fields = {squashed(field): field for field in vars(operator.builtinOptions)}
        for key, term in call.named.items():
            if isinstance(term, Body):
                setattr(operator.builtinOptions, fields[squashed(key + "_index")], self.body(term, operator.inputs))
                continue
            value = plain(term)
            if isinstance(term, Word):
                value = next(getattr(enum, value) for enum in ENUMS if hasattr(enum, value))
            setattr(operator.builtinOptions, fields[squashed(key)], value)

    def output(self, declared: Term) -> int:
        if isinstance(declared, Tensor):
            return self.tensor(declared.dtype, declared.shape)
        return self.tensor(plain(declared), [])

    def call(self, call: Call) -> list[int]:
        operator = schema.OperatorT()
        operator.inputs = [self.value(term) for term in call.positional]
        outputs = [self.output(declared) for declared in call.declared]
        operator.outputs = outputs
        code = schema.OperatorCodeT()
        code.builtinCode = getattr(schema.BuiltinOperator, call.name, schema.BuiltinOperator.CUSTOM)
        code.deprecatedBuiltinCode = min(code.builtinCode, schema.BuiltinOperator.PLACEHOLDER_FOR_GREATER_OP_CODES)
        code.version = {"BROADCAST_TO": 2}.get(call.name, 1)
        if code.builtinCode == schema.BuiltinOperator.CUSTOM:
            code.customCode = call.name
            operator.customOptions = list(flexbuffers.Dumps({key: plain(term) for key, term in call.named.items()}))
        else:
            self.set_options(operator, call)
        operator.opcodeIndex = len(self.model.operatorCodes)
        self.model.operatorCodes.append(code)
        self.graph.operators.append(operator)
        return outputs


def run_case(case: Case, run: int) -> list[Result]:
    writer = ModelWriter(case, run)
    interpreter = lite.Interpreter(
        model_content=writer.to_bytes(),
        experimental_op_resolver_type=lite.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    )
    interpreter.allocate_tensors()
    for index, feed in writer.feeds.items():
        interpreter.set_tensor(index, feed)
    interpreter.invoke()
    results: list[Result] = []
    for details in interpreter.get_output_details():
        if writer.graph.tensors[details["index"]].type == schema.TensorType.RESOURCE:
            results.append(Typed("resource", tuple(details["shape"])))
        else:
            results.append(typed(np.asarray(interpreter.get_tensor(details["index"]))))
    return results
