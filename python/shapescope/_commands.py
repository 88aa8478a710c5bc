"""The commands, with their flags as keyword arguments."""

import json
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._program import flags_of, run
from ._staging import DynamicAxes, stage


def printed(
    command: str, models: Sequence[Any], inputs: Any, dynamic_axes: DynamicAxes | None, options: Mapping[str, Any]
) -> str:
    with tempfile.TemporaryDirectory() as home:
        staged = [stage(model, Path(tempfile.mkdtemp(dir=home)), inputs, dynamic_axes) for model in models]
        return run([command, *(str(each.path) for each in staged), *staged[0].flags, *flags_of(options)])


def info(model: Any, inputs: Any = None, dynamic_axes: DynamicAxes | None = None, **options: Any) -> dict[str, Any]:
    """What `shapescope info --json` prints."""
    return dict(json.loads(printed("info", [model], inputs, dynamic_axes, {"json": True, **options})))


def check(model: Any, inputs: Any = None, dynamic_axes: DynamicAxes | None = None, **options: Any) -> dict[str, Any]:
    """What `shapescope check --json` prints."""
    return dict(json.loads(printed("check", [model], inputs, dynamic_axes, {"json": True, **options})))


def diff(a: Any, b: Any, inputs: Any = None, dynamic_axes: DynamicAxes | None = None, **options: Any) -> dict[str, Any]:
    """What `shapescope diff --json` prints."""
    return dict(json.loads(printed("diff", [a, b], inputs, dynamic_axes, {"json": True, **options})))


def save(model: Any, output: str | os.PathLike[str], **options: Any) -> str:
    """What `shapescope save` prints: a line for each change."""
    return printed("save", [model], None, None, {"output": os.fspath(output), **options})
