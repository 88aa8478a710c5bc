"""Repeats the runs of an ONNX Runtime profile up to some size. Usage: long_profile.py PROFILE.json.gz MEGABYTES OUT"""

import gzip
import sys
from pathlib import Path

with gzip.open(sys.argv[1], "rt") as source:
    events = [line.rstrip(",\n") for line in source if line.startswith("{")]
runs = ",\n".join(events[2:]) + ",\n"
with Path(sys.argv[3]).open("w") as out:
    out.write("[\n")
    out.writelines(runs for _ in range(int(sys.argv[2]) * 1_000_000 // len(runs) + 1))
    out.write(events[0] + "\n]\n")
