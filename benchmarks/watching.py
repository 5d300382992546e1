#!/usr/bin/env python3
"""Usage: watching.py [JOB...]

Alternates a program alone, under `ferry trace` and under `ferry boost`, and prints Markdown tables. A job is one of
STEPS, in watched_script.py, which needs PyTorch and a GPU. Or it is one of the tests' PROGRAMS, which like `ferry` must
be on the path. By default it is all of the first kind.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROUNDS = 11  # of which the 2nd and the 10th bound the median with 95% confidence
WARM_UPS = 3
STEPS = {"upload": 2, "download": 1, "state": 1, "small": 1000, "pinned": 200, "transformer": 10, "tiny": 100}
STEPS |= {"numba": 2, "cupy": 1}
# How many uploads each times, and their size.
PROGRAMS = {"cuda_copies": (20000, 4096), "opencl_copies": (20000, 4096), "cuda_copies_static": (3, 256 << 20)}

Times = dict[str, list[float]]


def alternate(ways: dict[str, Callable[[], float]], warm_ups: int) -> Times:
    times: Times = {name: [] for name in ways}
    for _ in range(warm_ups + ROUNDS):
        for name, way in ways.items():
            times[name].append(way())
    return {name: each[warm_ups:] for name, each in times.items()}


def with_interval(values: list[float], digits: int) -> str:
    ordered = sorted(values)
    return f"{ordered[ROUNDS // 2]:.{digits}f} ({ordered[1]:.{digits}f} to {ordered[-2]:.{digits}f})"


def print_row(job: str, times: Times) -> None:
    traced = list(zip(times["alone"], times["trace"], strict=True))
    boosted = zip(times["alone"], times["boost"], strict=True)
    cells = [
        job,
        f"{statistics.median(times['alone']) * 1e6:.1f}",
        with_interval([trace / alone for alone, trace in traced], 3),
        with_interval([(trace - alone) * 1e6 for alone, trace in traced], 1),
        with_interval([alone / boost for alone, boost in boosted], 3),
    ]
    print("|", " | ".join(cells), "|", flush=True)


def prefixes(*trace_flags: str) -> dict[str, list[str]]:
    return {"alone": [], "trace": ["ferry", "trace", *trace_flags, "--"], "boost": ["ferry", "boost", "--"]}


def race_program(program: str) -> None:
    def timing(prefix: list[str]) -> Callable[[], float]:
        command = [*prefix, program, "time", *map(str, PROGRAMS[program])]
        return lambda: int(subprocess.run(command, capture_output=True, check=True).stdout.split()[1]) / 1e9

    ways = {name: timing(prefix) for name, prefix in prefixes("--no-prices").items()}
    print_row(f"`{program}`, {PROGRAMS[program][1] >> 10} KiB", alternate(ways, warm_ups=0))


def predicted_saving(trace: Any, job: str) -> float:
    """In seconds, for one step."""
    site = next(site for site in trace["sites"] if site["function"] == f"{job}_step")
    start = f"{Path(site['file']).name}:{site['line']} "
    finding = next(
        each for each in trace["findings"] if each["code"] == "pageable" and each["message"].startswith(start)
    )
    return float(finding["saving_ns"]) / 1e9 / ((WARM_UPS + ROUNDS) * STEPS[job])


def race_script(jobs: list[str], trace_file: Path) -> None:
    script = [sys.executable, str(Path(__file__).with_name("watched_script.py"))]
    workers = {
        name: subprocess.Popen([*prefix, *script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        for name, prefix in prefixes("--output", str(trace_file)).items()
    }

    def timing(worker: Any, job: str) -> Callable[[], float]:
        def run() -> float:
            print(job, STEPS[job], file=worker.stdin, flush=True)
            return float(worker.stdout.readline())

        return run

    times = {}
    for job in jobs:
        times[job] = alternate({name: timing(worker, job) for name, worker in workers.items()}, WARM_UPS)
        print_row(job, times[job])
    for worker in workers.values():
        worker.communicate()

    print("\n| job | predicted saving, ms | boost's | ratio |\n|---|---|---|---|")
    for job in [each for each in jobs if each in ("upload", "download", "state")]:
        predicted = predicted_saving(json.loads(trace_file.read_text()), job)
        saved = statistics.median(times[job]["alone"]) - statistics.median(times[job]["boost"])
        print(f"| {job} | {predicted * 1e3:.1f} | {saved * 1e3:.1f} | {predicted / saved:.2f} |")


def main() -> None:
    jobs = sys.argv[1:] or list(STEPS)
    if not set(jobs) <= {*STEPS, *PROGRAMS}:
        sys.exit(__doc__)
    print("| job | alone, µs | traced over alone | traced less alone, µs | boost's speed-up |\n|---|---|---|---|---|")
    for program in filter(PROGRAMS.get, jobs):
        race_program(program)
    if of_script := list(filter(STEPS.get, jobs)):
        with tempfile.TemporaryDirectory() as folder:
            race_script(of_script, Path(folder) / "trace.json")


if __name__ == "__main__":
    main()
