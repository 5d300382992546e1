#!/usr/bin/env python3
"""How long the doctor takes on a healthy GPU, what it finds there, and a burn-in's power beside another program's."""

import argparse
import json
import shlex
import statistics
import subprocess
import time
from collections import Counter

WARM_UP_SECONDS = 5
READINGS_IN_SECOND = 10


def examine(device: str, runs: int) -> None:
    seconds = []
    outcomes: Counter[str] = Counter()
    for _ in range(runs):
        start = time.monotonic()
        ended = subprocess.run(["ferry", "doctor", "--device", device, "--format", "json"], capture_output=True)
        seconds.append(time.monotonic() - start)
        diagnosis = json.loads(ended.stdout)
        alarms = sorted({each["code"] for each in diagnosis["findings"] if each["severity"] != "info"})
        outcomes[" ".join([diagnosis["verdict"], *alarms])] += 1
    print(f"the doctor: {statistics.median(seconds):.1f} s, at most {max(seconds):.1f}; {dict(outcomes)}", flush=True)


def watts_under(command: str, gpu: int) -> float:
    """The mean, from 5 s after the load begins until 1 s before it ends. Loaded is above half of the highest."""
    query = ["nvidia-smi", f"--id={gpu}", "--query-gpu=power.draw", "--format=csv,noheader,nounits"]
    watcher = subprocess.Popen([*query, f"--loop-ms={1000 // READINGS_IN_SECOND}"], stdout=subprocess.PIPE, text=True)
    try:
        subprocess.run(shlex.split(command), stdout=subprocess.DEVNULL, check=False)
    finally:
        watcher.terminate()
    watts = [float(line) for line in watcher.communicate()[0].split()]
    loaded = [i for i, each in enumerate(watts) if each > max(watts) / 2]
    # The doctor's checks come first, so the load is the last stretch without a break of a second.
    starts = [now for before, now in zip(loaded, loaded[1:], strict=False) if now - before > READINGS_IN_SECOND]
    start = starts[-1] if starts else loaded[0]
    return statistics.mean(watts[start + WARM_UP_SECONDS * READINGS_IN_SECOND : loaded[-1] - READINGS_IN_SECOND])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", help="an id, such as cuda:0; ferry must be on the PATH")
    parser.add_argument("--runs", type=int, default=20, help="of the plain doctor")
    parser.add_argument("--beside", metavar="COMMAND", help="that burns for as long, such as 'gpu_burn -tc 20'")
    parser.add_argument("--seconds", type=int, default=20, help="of the burn-in")
    parser.add_argument("--gpu", type=int, default=0, help="as nvidia-smi counts")
    options = parser.parse_args()

    if options.runs:
        examine(options.device, options.runs)
    if options.beside:
        own = watts_under(f"ferry doctor --device {options.device} --duration {options.seconds}s", options.gpu)
        other = watts_under(options.beside, options.gpu)
        print(f"the burn-in: {own:.0f} W; {options.beside}: {other:.0f} W; ratio {own / other:.3f}")


if __name__ == "__main__":
    main()
