"""The style check refuses what it should, and nothing else."""

import tempfile
import unittest
from pathlib import Path

import style

TREE = {
    "core/formats/toybox/format.cpp": 'const Flavour flavour{.id = "toy-chain"};',
    "core/infer/rules/toybox/layout.cpp": 'Operator row{.name = "Echo EchoTwice"};',
}


def report_on(path: str, source: str) -> str:
    with tempfile.TemporaryDirectory() as root:
        for name, text in {**TREE, path: source}.items():
            (Path(root) / name).parent.mkdir(parents=True, exist_ok=True)
            (Path(root) / name).write_text(text)
        return "\n".join(style.report(Path(root)))


class StyleTest(unittest.TestCase):
    def test_generic_code_may_not_name_a_format_or_an_operator(self) -> None:
        for source, message in [
            ('label("Open a ToyBox file");', "may name toybox"),
            ('#include "core/formats/toybox/reader.h"', "may name toybox"),
            ("bool isToyChain();", "may name toychain"),
            ('std::set kViews{"EchoTwice"};', "EchoTwice is an operator"),
            ('if (node.op == "Echo") fold();', "tests a name"),
            ('if (lower(shortName(format, node)) == "echo") fold();', "tests a name"),
        ]:
            with self.subTest(source):
                self.assertIn(message, report_on("ui/panel.cpp", source))
                self.assertIn(message, report_on("core/edit/save.cpp", source))
                self.assertEqual(report_on("core/formats/toybox/reader.cpp", source), "")
                self.assertEqual(report_on("core/edit/toybox/saver.cpp", source), "")
                self.assertEqual(report_on("ui/panel.cpp", "// " + source), "")

    def test_a_format_may_not_test_for_another(self) -> None:
        source = 'bool special = model.format == "toy-chain";'
        self.assertIn("another folder's format", report_on("core/infer/rules/other/layout.cpp", source))

    def test_a_choice_is_no_statement(self) -> None:
        self.assertIn("panel.cpp:2: use `if`", report_on("ui/panel.cpp", "void f() {\n    open(x) ? a() : b();\n}"))
        self.assertEqual(report_on("ui/panel.cpp", "int f() { g(x ? 1 : 2); y = x ? 1 : 2; return x ? 1 : 2; }"), "")

    def test_a_line_has_at_most_120_columns(self) -> None:
        self.assertEqual(report_on("ui/panel.cpp", "/" * 120), "")
        self.assertIn("passes 120 columns", report_on("ui/panel.cpp", "/" * 121))


if __name__ == "__main__":
    unittest.main()
