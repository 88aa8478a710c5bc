"""Runs the package against the real program, PyTorch and ONNX Runtime. Usage: package_test.py PROGRAM"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

sys.path.insert(0, str(Path(__file__).parents[1]))
import shapescope  # noqa: E402
from shapescope._program import program  # noqa: E402

PNG = b"\x89PNG"


class Net(torch.nn.Module):
    def __init__(self, gain=1.0):
        super().__init__()
        torch.manual_seed(0)
        self.conv = torch.nn.Conv2d(3, 4, 3)
        self.head = torch.nn.Linear(2, 5)
        self.gain = gain

    def forward(self, x):
        first, second = torch.relu(self.conv(x)).mean((2, 3)).chunk(2, dim=1)
        return self.head((first + second) * self.gain)


def chain(dtype):
    """In float16, the square in its middle overflows, and the rest hides that."""
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    weights = {"w": np.full((8, 8), 60.0), "small": np.array(1e-4)}
    steps = [
        ("MatMul", ["x", "w"]),
        ("Relu", ["v0"]),
        ("Mul", ["v1", "v1"]),
        ("Mul", ["v2", "small"]),
        ("Tanh", ["v3"]),
    ]
    graph = helper.make_graph(
        [helper.make_node(op, inputs, [f"v{i}"], f"step{i}") for i, (op, inputs) in enumerate(steps)],
        "chain",
        [helper.make_tensor_value_info("x", kind, ["batch", 8])],
        [helper.make_tensor_value_info("v4", kind, ["batch", 8])],
        [numpy_helper.from_array(array.astype(dtype), name) for name, array in weights.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def rows_of(view):
    printed = subprocess.run(
        [os.environ["SHAPESCOPE"], "table", *view.arguments, "--json"], capture_output=True, check=True
    )
    return {row["name"]: row for row in map(json.loads, printed.stdout.splitlines())}


class PackageTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.folder)))
        self.image = torch.randn(1, 3, 8, 8)

    def test_a_module_keeps_the_names_of_its_axes(self):
        axes = {"x": {0: "batch", -1: "width"}}
        summary = shapescope.info(Net(), (self.image,), axes, set={"batch": 2, "width": 10})
        sizes = {each["name"]: each["value"] for each in summary["symbols"]}
        self.assertEqual((sizes["batch"], sizes["width"]), (2, 10))
        self.assertEqual(summary["macs"], 2 * (6 * 8 * 4 * 27 + 10))
        findings = shapescope.check(Net(), self.image, axes, require_dynamic="batch")["findings"]
        self.assertEqual([each for each in findings if each["severity"] != "note"], [])

    def test_each_kind_of_model_gives_a_picture(self):
        program = torch.export.export(Net(), (self.image,))
        onnx.save(chain("float32"), self.folder / "chain.onnx")
        for model in (program, program.module(), chain("float32"), self.folder / "chain.onnx"):
            self.assertTrue(shapescope.show(model, window=False)._repr_png_().startswith(PNG))
        self.assertEqual(shapescope.info(program.module())["parameters"], 112 + 15)

    def test_times_and_tensors_reach_their_nodes(self):
        rows = rows_of(shapescope.measure(chain("float32"), np.ones((3, 8)), tensors=True, window=False))
        self.assertGreater(rows["step0"]["time_us"], 0)
        self.assertEqual(rows["step0"]["multiply_adds"], 3 * 8 * 8)
        self.assertEqual(rows["step2"]["largest_magnitude"], 480**2)
        rows = rows_of(shapescope.measure(Net(), self.image, tensors=True, window=False))
        self.assertTrue(all(row["time_us"] > 0 and row["module"] != "(not placed)" for row in rows.values()), rows)
        self.assertAlmostEqual(rows["linear"]["largest_magnitude"], Net()(self.image).abs().max().item(), places=5)

    def test_an_overflow_is_found_where_it_happens(self):
        view = shapescope.compare_runs(chain("float32"), chain("float16"), {"x": np.ones((2, 8))}, window=False)
        self.assertEqual(view.divergence["node"], "step2")
        self.assertIn("16 infinite", view.divergence["message"])
        self.assertTrue(view._repr_png_().startswith(PNG))

    def test_modules_are_compared_too(self):
        self.assertEqual(shapescope.compare_runs(Net(), Net(2.0), self.image, window=False).divergence["node"], "mul")
        self.assertIsNone(shapescope.compare_runs(Net(), Net(), self.image, window=False).divergence["node"])

    def test_commands_return_what_they_print(self):
        self.assertFalse(shapescope.diff(chain("float32"), chain("float16"))["same"])
        printed = shapescope.save(chain("float32"), self.folder / "part.onnx", from_="v1", fixed=True, set={"batch": 4})
        self.assertIn("The copy starts at v1.", printed)
        self.assertEqual(shapescope.info(self.folder / "part.onnx")["nodes"], 3)

    def test_an_unpacked_archive_is_found(self):
        for version in ("0.9.0", "0.10.0"):
            link = self.folder / f".local/opt/shapescope-{version}-linux-x86_64/bin/shapescope"
            link.parent.mkdir(parents=True)
            link.symlink_to(os.environ["SHAPESCOPE"])
        with mock.patch.dict(os.environ, HOME=str(self.folder), PATH="", SHAPESCOPE=""):
            self.assertEqual(program(), str(link))
        with mock.patch.dict(os.environ, SHAPESCOPE=str(link.parents[1])):
            self.assertEqual(program(), str(link))

    def test_what_is_missing_is_named_in_one_line(self):
        with (
            mock.patch.dict(os.environ, SHAPESCOPE="no-such-program"),
            self.assertRaisesRegex(shapescope.ShapescopeError, "^Install the Shapescope[^\n]*$"),
        ):
            shapescope.show("model.onnx")
        with (
            mock.patch.dict(sys.modules, onnxruntime=None),
            self.assertRaisesRegex(shapescope.ShapescopeError, "pip install onnxruntime$"),
        ):
            shapescope.measure(chain("float32"), np.ones((1, 8)))
        with self.assertRaisesRegex(shapescope.ShapescopeError, "No such file"):
            shapescope.info(self.folder / "gone.onnx")


if __name__ == "__main__":
    os.environ["SHAPESCOPE"] = sys.argv.pop(1)
    unittest.main()
