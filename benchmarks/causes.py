#!/usr/bin/env python3
"""Plants causes of slowness in processes of its own, and prints which of them `ferry doctor` names."""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

SPIN = [sys.executable, "-c", "while True: pass"]
STARTING_SECONDS = 2.5


@dataclass
class Condition:
    name: str
    cause: str = ""  # that the doctor should name, if a figure is low
    processes: list[list[str]] = field(default_factory=list)
    prefix: list[str] = field(default_factory=list)  # of the doctor's command


def conditions(device: str) -> list[Condition]:
    def endless(case: str, *flags: str) -> list[str]:
        return ["ferry", "run", "--test-case", case, "--iterations", "10000000", *flags]

    def hog(threads: int) -> list[str]:
        # On a CPU device, so that the GPU has no other process.
        return endless("host:copy", "--device", "opencl:0", "--size", "1GiB", "--axis", f"threads={threads}")

    def copying(direction: str) -> list[str]:
        return endless(f"{direction}:aligned", "--device", device, "--memory", "pinned", "--size", "256MiB")

    cpus = sorted(os.sched_getaffinity(0))
    most = max(1, len(cpus) * 3 // 4)
    on_one_cpu = ["taskset", "-c", str(cpus[-1])]
    return [
        Condition("nothing"),
        Condition("busy-cpus", "", [SPIN] * most),
        Condition("small-hog", "host-memory", [hog(max(1, most // 3))]),
        Condition("hog", "host-memory", [hog(most)]),
        Condition("uploads", "link-traffic", [copying("upload")]),
        Condition("downloads", "link-traffic", [copying("download")]),
        Condition("arithmetic", "compute-units", [endless("compute:fma", "--device", device, "--axis", "type=fp32")]),
        Condition("starved", "starved-cpu", [on_one_cpu + SPIN] * 2, on_one_cpu),
    ]


@contextlib.contextmanager
def planted(condition: Condition) -> Iterator[None]:
    processes = [subprocess.Popen(c, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for c in condition.processes]
    try:
        time.sleep(STARTING_SECONDS if processes else 0)
        yield
        if any(process.poll() is not None for process in processes):
            raise SystemExit(f"a process of '{condition.name}' ended before the doctor did")
    finally:
        for process in processes:
            process.kill()
            process.wait()


def examine(condition: Condition, device: str) -> tuple[str, float]:
    """The doctor's JSON, and its seconds."""
    with planted(condition):
        start = time.monotonic()
        command = [*condition.prefix, "ferry", "doctor", "--device", device, "--format", "json"]
        output = subprocess.run(command, capture_output=True, text=True, check=False).stdout
        return output, time.monotonic() - start


def row(condition: Condition, output: str, seconds: float) -> str:
    judged = json.loads(output)["judged"][0]
    rates = [f"{judged['gb_per_s'][figure]:.1f}" for figure in ("upload", "download", "device copy")]
    named = ", ".join(each["cause"] for each in judged.get("causes", []) if each["standing"] == "shown")
    cells = [condition.name, *rates, judged["verdict"], condition.cause, named, f"{seconds:.1f}"]
    return "| " + " | ".join(cells) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", help="an id, such as cuda:0")
    parser.add_argument("--only", nargs="+", metavar="CONDITION")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--save", type=Path, metavar="FILE", help="keep every run, for `ferry doctor FILE`")
    arguments = parser.parse_args()

    print("| condition | upload | download | device copy | verdict | planted | named | seconds |")
    print("|---" * 8 + "|")
    for _ in range(arguments.rounds):
        for condition in conditions(arguments.device):
            if arguments.only and condition.name not in arguments.only:
                continue
            output, seconds = examine(condition, arguments.device)
            print(row(condition, output, seconds), flush=True)
            if arguments.save:
                with arguments.save.open("a") as file:
                    file.write(output)


if __name__ == "__main__":
    main()
