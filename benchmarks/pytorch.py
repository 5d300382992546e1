#!/usr/bin/env python3
"""Usage: pytorch.py FERRY_BENCH [FLAG...]

Alternates PyTorch's copies of 256 MiB of pageable memory with ferry::Transfer's, and prints a Markdown table.
Where PyTorch makes and frees new memory, so does Transfer's side.
"""

import itertools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import torch

SIZE = 256 << 20
ROUNDS = 11  # of which the 2nd and the 10th bound the median with 95% confidence


def main() -> None:
    hosts = itertools.cycle([torch.randint(256, (SIZE,), dtype=torch.uint8) for _ in range(4)])
    remote = next(hosts).to("cuda")
    calls: dict[tuple[str, str], Callable[[], object]] = {
        ("upload", "`.to()`"): lambda: next(hosts).to("cuda"),
        ("upload", "`copy_`"): lambda: remote.copy_(next(hosts)),
        ("download into new memory", "`.to()`"): lambda: remote.to("cpu"),
        ("download", "`copy_`"): lambda: next(hosts).copy_(remote),
    }
    command = [sys.argv[1], "pageable", *sys.argv[2:]]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as ferry:
        assert ferry.stdin and ferry.stdout
        print("| copy | PyTorch, GB/s | Transfer | speed-up |\n|---|---|---|---|")
        for (direction, name), call in calls.items():
            pairs = []
            for _ in range(ROUNDS + 1):
                start = time.perf_counter_ns()
                call()
                torch.cuda.synchronize()
                theirs = time.perf_counter_ns() - start
                print(direction, file=ferry.stdin)
                pairs.append((theirs, float(ferry.stdout.readline())))
            rates = " | ".join(f"{SIZE / statistics.median(times):.1f}" for times in zip(*pairs[1:], strict=True))
            ratios = sorted(theirs / ours for theirs, ours in pairs[1:])
            print(
                f"| {direction}, {name} | {rates} | {ratios[ROUNDS // 2]:.1f} ({ratios[1]:.1f} to {ratios[-2]:.1f}) |"
            )


if __name__ == "__main__":
    main()
