#!/usr/bin/env python3
"""Usage: python_sweep.py [torch] [cupy] [jax] [numba]

Alternates the installed ferry package's calls with a loop of each library's own, for many sizes and counts of arrays.
Each is timed until the device has finished. A cell has the speed-up. Where Ferry is slower by more than 5% and by more
than 2 µs for each array, it also has those µs.
"""

import importlib
import statistics
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from python_package import seconds_of

import ferry

SIZES = [96, 5 << 10, 48 << 10, 300 << 10, 768 << 10, 1536 << 10, 3 << 20, 24 << 20]
COUNTS = [1, 3, 200]
MOST_BYTES = 160 << 20
ROUNDS = 7
ROUND_SECONDS = 0.002


class Job(NamedTuple):
    name: str
    make: Callable[[Any], Any]  # gives a source from a NumPy matrix of float32
    theirs: Callable[..., Any]
    ours: Callable[..., Any]
    make_target: Callable[[Any], Any] | None = None


def with_gaps(matrix: Any, place: Callable[[Any], Any]) -> Any:
    return place(np.concatenate([matrix, matrix], 1))[:, : matrix.shape[1]]


def torch_jobs() -> Iterator[Job]:
    def host(matrix: Any) -> Any:
        return torch.tensor(matrix)

    def remote(matrix: Any) -> Any:
        return host(matrix).cuda()

    def pinned(matrix: Any) -> Any:
        return host(matrix).pin_memory()

    def copy(source: Any, target: Any) -> None:
        target.copy_(source)

    sources = {"": host, "pinned ": pinned, "cropped ": lambda matrix: with_gaps(matrix, host)}
    for kind, make in (sources | {"parameter ": lambda matrix: torch.nn.Parameter(host(matrix))}).items():
        yield Job(f"{kind}`.to()`", make, lambda each: each.to("cuda"), ferry.to_device)
    yield Job("`.cpu()`", remote, torch.Tensor.cpu, ferry.to_host)
    yield Job("cropped `.cpu()`", lambda matrix: with_gaps(matrix, remote), torch.Tensor.cpu, ferry.to_host)
    for kind, make in (sources | {"half ": lambda matrix: host(matrix).half()}).items():
        yield Job(f"`copy_` from {kind}host", make, copy, ferry.copy, remote)
        yield Job(f"`copy_` to {kind}host", remote, copy, ferry.copy, make)
    yield Job("`copy_` to cropped GPU", host, copy, ferry.copy, lambda matrix: with_gaps(matrix, remote))
    yield Job("`copy_` on the GPU", remote, copy, ferry.copy, remote)


def taken_over(from_dlpack: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def upload(arrays: Any) -> Any:
        remote = ferry.to_device(arrays)
        return [from_dlpack(each) for each in remote] if isinstance(remote, list) else from_dlpack(remote)

    return upload


def cupy_jobs() -> Iterator[Job]:
    cupy = importlib.import_module("cupy")
    yield Job("`cupy.asarray`", np.copy, cupy.asarray, taken_over(cupy.from_dlpack))
    yield Job("... cropped", lambda matrix: with_gaps(matrix, np.copy), cupy.asarray, taken_over(cupy.from_dlpack))
    yield Job("CuPy's `get`", cupy.asarray, cupy.ndarray.get, ferry.to_host)
    yield Job("CuPy's `set`", np.copy, lambda source, target: target.set(source), ferry.copy, cupy.asarray)


def jax_jobs() -> Iterator[Job]:
    jax = importlib.import_module("jax")
    upload = taken_over(jax.dlpack.from_dlpack)
    yield Job("`jax.device_put`", np.copy, lambda each: jax.device_put(each).block_until_ready(), upload)
    # JAX keeps what it has fetched, so each side first makes a new array.
    yield Job(
        "`jax.device_get`",
        jax.device_put,
        lambda each: jax.device_get(-each),
        lambda arrays: ferry.to_host([-each for each in arrays] if isinstance(arrays, list) else -arrays),
    )


def numba_jobs() -> Iterator[Job]:
    cuda = importlib.import_module("numba.cuda")
    yield Job("numba's `copy_to_host`", cuda.to_device, lambda each: each.copy_to_host(), ferry.to_host)
    yield Job(
        "numba's `copy_to_device`", np.copy, lambda one, other: other.copy_to_device(one), ferry.copy, cuda.to_device
    )


def cell(job: Job, size: int, count: int) -> str:
    columns = min(size // 12, 256)
    matrix = np.ones((size // 4 // columns, columns), np.float32)
    lists = [[make(matrix) for _ in range(count)] for make in (job.make, job.make_target) if make is not None]
    first = [each[0] for each in lists]
    if count == 1:
        calls = (lambda: job.theirs(*first), lambda: job.ours(*first))
    else:
        calls = (lambda: list(map(job.theirs, *lists)), lambda: job.ours(*lists))

    for call in calls:
        seconds_of(call, 2)
    repeats = max(1, int(ROUND_SECONDS / seconds_of(calls[0], 1)))
    rounds = [[seconds_of(call, repeats) for call in calls] for _ in range(ROUNDS)]
    speed_up = statistics.median(theirs / ours for theirs, ours in rounds)
    lost = statistics.median(ours - theirs for theirs, ours in rounds) / count * 1e6
    return f"{speed_up:.2f} (+{lost:.0f})" if speed_up < 1 / 1.05 and lost > 2 else f"{speed_up:.2f}"


def main() -> None:
    libraries = {"torch": torch_jobs, "cupy": cupy_jobs, "jax": jax_jobs, "numba": numba_jobs}
    if not set(sys.argv[1:]) <= set(libraries):
        sys.exit(__doc__)
    print(
        f"| against | arrays | {' | '.join(f'{size / 1024:g} KiB' for size in SIZES)} |\n|{'---|' * (len(SIZES) + 2)}"
    )
    for name in sys.argv[1:] or libraries:
        for job in libraries[name]():
            for count in COUNTS:
                cells = [cell(job, size, count) if size * count <= MOST_BYTES else "" for size in SIZES]
                print(f"| {job.name} | {count} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
