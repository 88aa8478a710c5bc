#!/usr/bin/env python3
"""Runs the cases in the given files in their frameworks, and rewrites what follows each arrow."""

from __future__ import annotations

import argparse
import importlib
import re
import sys
from collections.abc import Callable
from pathlib import Path

from recorder.syntax import Case, Setting, parse_case, parse_setting
from recorder.values import Result, describe_all

type Runner = Callable[[Case, int], list[Result]]

MODULES = {
    "onnx": "run_onnx",
    "tflite": "run_tflite",
    "tensorflow": "run_tensorflow",
    "keras": "run_keras",
    "graphnet-torch": "run_torch",
    "torchscript": "run_torch",
    "pt2": "run_torch",
    "executorch": "run_torch",
}
LINE = re.compile(r"(?P<left>.*?)(?: (?P<arrow>[-=]>)(?P<right>.*?))??(?P<marks> \| .*)?")


def runner_for(setting: Setting, marks: list[str]) -> Runner:
    # Only now, because no one environment need have all the frameworks.
    module = importlib.import_module("recorder." + MODULES[setting.format])
    runner: Runner = module.run_reference if "reference" in marks else module.run_case
    return runner


def observe(case: Case, runner: Runner, with_numbers: bool, may_fail: bool) -> str:
    try:
        runs = [runner(case, run) for run in range(case.runs)]
    except Exception:
        if may_fail:
            return "fails"
        raise
    return describe_all(runs, with_numbers) or "nothing"


def recorded(line: str, setting: Setting) -> str:
    parts = LINE.fullmatch(line)
    assert parts
    left, arrow, right, suffix = parts.groups("")
    marks = suffix.split(" | ")
    if "not run" in marks:
        return line
    runner = runner_for(setting, marks)
    variants = parse_case(left, setting).variants()
    seen = {case.call.name: observe(case, runner, arrow == "=>", right.strip() == "fails") for case in variants}
    answers = set(seen.values())
    if len(answers) > 1:
        raise ValueError(f"its operators differ: {seen}")
    return f"{left} {arrow or '->'} {answers.pop()}{suffix}"


def record(path: Path) -> int:
    """Returns how many cases could not be run. Those stay as they are."""
    lines = path.read_text().splitlines()
    setting = Setting()
    problems = 0
    for index, line in enumerate(lines):
        if line.startswith("use "):
            setting = parse_setting(line)
        elif line and not line.startswith("#"):
            try:
                lines[index] = recorded(line, setting)
            except Exception as error:  # noqa: BLE001 (each framework has its own)
                print(f"{path}:{index + 1}: {type(error).__name__}: {' '.join(str(error).split())}", file=sys.stderr)
                problems += 1
    path.write_text("\n".join(lines) + "\n")
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    problems = sum(record(path) for path in parser.parse_args().files)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
