"""usage: deep_model.py NODES OUT.onnx

Writes a stack of residual layers that share one weight, each in a module of its own.
"""

import sys
from pathlib import Path


def varint(number: int) -> bytes:
    digits = bytearray()
    while number > 0x7F:
        digits.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*digits, number])


def field(number: int, content: int | str | bytes) -> bytes:
    if isinstance(content, int):
        return varint(number << 3) + varint(content)
    data = content.encode() if isinstance(content, str) else content
    return varint(number << 3 | 2) + varint(len(data)) + data


def node(name: str, op: str, inputs: list[str], output: str) -> bytes:
    operands = b"".join(field(1, each) for each in inputs)
    return field(1, operands + field(2, output) + field(3, name) + field(4, op))


def value(name: str) -> bytes:
    shape = field(1, field(2, "batch")) + field(1, field(1, 8))
    return field(1, name) + field(2, field(1, field(1, 1) + field(2, shape)))


def layer(index: int) -> bytes:
    scope = f"/layers.{index}"
    source = f"x{index}"
    return (
        node(f"{scope}/MatMul", "MatMul", [source, "w"], f"a{index}")
        + node(f"{scope}/Relu", "Relu", [f"a{index}"], f"b{index}")
        + node(f"{scope}/Softmax", "Softmax", [f"b{index}"], f"c{index}")
        + node(f"{scope}/Add", "Add", [f"c{index}", source], f"x{index + 1}")
    )


def main() -> None:
    layers = int(sys.argv[1]) // 4
    weight = field(1, 8) + field(1, 8) + field(2, 1) + field(8, "w") + field(9, bytes(8 * 8 * 4))
    nodes = b"".join(layer(index) for index in range(layers))
    graph = nodes + field(5, weight) + field(11, value("x0")) + field(12, value(f"x{layers}"))
    Path(sys.argv[2]).write_bytes(field(1, 9) + field(7, graph) + field(8, field(2, 18)))


if __name__ == "__main__":
    main()
