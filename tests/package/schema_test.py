"""Holds the export of every fixture to the JSON Schema. Usage: schema_test.py PROGRAM SOURCE"""

import json
import subprocess
import sys
from pathlib import Path

import jsonschema

program, source = sys.argv[1], Path(sys.argv[2])
schema = json.loads((source / "docs/graph.schema.json").read_text())
jsonschema.Draft202012Validator.check_schema(schema)
lenient = jsonschema.Draft202012Validator(schema)


def closed(part):
    """The schema lets later releases add fields. Today's exports must have none that it does not describe."""
    if isinstance(part, list):
        return [closed(item) for item in part]
    if not isinstance(part, dict):
        return part
    copy = {key: closed(value) for key, value in part.items()}
    return {"additionalProperties": False, **copy} if "properties" in part else copy


strict = jsonschema.Draft202012Validator(closed(schema))
models = [*sorted((source / "tests/data").iterdir()), *sorted((source / "resources/examples").iterdir())]
for model in models:
    exported = json.loads(subprocess.run([program, "export", model, "-o", "-"], capture_output=True, check=True).stdout)
    for error in strict.iter_errors(exported):
        sys.exit(f"{model.name}: {list(error.absolute_path)}: {error.message[:300]}")
lenient.validate(json.loads((source / "tests/data/control_flow.v1.json").read_text()))
exported["graphs"][0]["values"][0]["shape"] = [-1]
assert not lenient.is_valid(exported)
