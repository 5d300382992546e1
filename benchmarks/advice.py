#!/usr/bin/env python3
"""Usage: advice.py [PROGRAM...]

Traces each program of advised_programs.py, follows the warnings, and prints a Markdown table of what that saves beside
what they promised. The traces go to standard error. It needs `ferry` on the path, the package, and 3 GB in TMPDIR.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

SCRIPT = Path(__file__).with_name("advised_programs.py")
BOOSTED = ["loading", "offloading"]
CHANGED = ["checkpoints", "gradient_norms", "cupy_filter", "jax_inference"]


def seconds_of(*commands: list[str | Path]) -> list[float]:
    """They start up together, and then work one at a time."""
    processes = [subprocess.Popen(each, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) for each in commands]
    for process in processes:
        assert process.stdout is not None
        assert process.stdout.readline() == "ready\n"
    return [float(process.communicate("\n")[0]) for process in processes]


def main() -> None:
    names = sys.argv[1:] or BOOSTED + CHANGED
    if not set(names) <= {*BOOSTED, *CHANGED}:
        sys.exit(__doc__)
    print("| program | seconds | promised | saved | saved over promised |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        if "loading" in names:
            seconds_of([sys.executable, SCRIPT, "prepare", folder])
        for name in names:
            plain: list[str | Path] = [sys.executable, SCRIPT, name, folder]
            followed = ["ferry", "boost", "--", *plain] if name in BOOSTED else [*plain, "--followed"]
            trace = Path(folder) / f"{name}.json"
            _, before, after = seconds_of(["ferry", "trace", "--output", trace, "--", *plain], plain, followed)

            warnings = [each for each in json.loads(trace.read_text())["findings"] if each["severity"] == "warn"]
            promised = sum(each["saving_ns"] for each in warnings) / 1e9
            share = f"{(before - after) / promised:.2f}" if warnings else "no warning"
            print(f"| {name} | {before:.2f} | {promised:.2f} | {before - after:.2f} | {share} |", flush=True)


if __name__ == "__main__":
    main()
