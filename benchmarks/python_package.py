#!/usr/bin/env python3
"""Usage: python_package.py [upload] [download] [small] [state] [model] [blocks] [scalars] [gaps] [tree] [transfer]
[safetensors] [training]

Alternates the installed ferry package's calls with those of PyTorch, CuPy, JAX and the safetensors loaders, and prints
a Markdown table. Each call is timed until the device has finished and its result is freed.
The safetensors file goes to TMPDIR, which should be a tmpfs: on a disk, some loaders read past the page cache.
"""

import importlib
import itertools
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch

import ferry

SIZE = 256 << 20
ROUNDS = 11  # of which the 2nd and the 10th bound the median with 95% confidence
WARM_UPS = 5

Call = Callable[[], object]


def seconds_of(call: Call, repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        call()
        # torch.cuda.synchronize takes half as long as a small copy, and would hide a part of one that doesn't block.
        torch._C._cuda_synchronize()
    return (time.perf_counter() - start) / repeats


def race(
    job: str, size: int, ours: Call, others: dict[str, Call], repeats: int = 1, prepare: Call = lambda: None
) -> None:
    """Prints a row for each of the others."""
    calls = {"Ferry": ours} | others
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(WARM_UPS + ROUNDS):
        for name, call in calls.items():
            prepare()
            times[name].append(seconds_of(call, repeats))
    for name in others:
        print_row(job, size, name, times["Ferry"][WARM_UPS:], times[name][WARM_UPS:])


def print_row(job: str, size: int, other: str, our_times: list[float], their_times: list[float]) -> None:
    def figure(samples: list[float]) -> str:
        median = statistics.median(samples)
        return f"{median * 1e6:.1f} µs" if size < 1 << 20 else f"{size / median / 1e9:.1f} GB/s"

    ratios = sorted(theirs / own for theirs, own in zip(their_times, our_times, strict=True))
    speed_up = f"{ratios[ROUNDS // 2]:.2f} ({ratios[1]:.2f} to {ratios[-2]:.2f})"
    print(f"| {job} | {other} | {figure(their_times)} | {figure(our_times)} | {speed_up} |", flush=True)


def random_bytes(size: int) -> Any:
    return torch.randint(256, (size,), dtype=torch.uint8, device="cuda").cpu()


def pinned_copies(size: int, upload: bool = True) -> dict[str, Call]:
    """The ceiling: as many bytes, between pinned and device memory that exist."""
    pinned = random_bytes(SIZE).pin_memory()
    remote = pinned.to("cuda")
    source, target = (pinned, remote) if upload else (remote, pinned)
    parts = [min(SIZE, size - done) for done in range(0, size, SIZE)]
    return {"a pinned copy": lambda: [target[:part].copy_(source[:part], non_blocking=True) for part in parts]}


def upload() -> None:
    tensors = [random_bytes(SIZE) for _ in range(5)]
    tensor = itertools.cycle(tensors).__next__
    array = itertools.cycle([each.numpy() for each in tensors]).__next__
    others: dict[str, Call] = {
        "`.to()`": lambda: tensor().to("cuda"),
        "`.pin_memory().to()`": lambda: tensor().pin_memory().to("cuda"),
    }
    race("upload 256 MiB", SIZE, lambda: ferry.to_device(tensor()), others | pinned_copies(SIZE))

    cupy = importlib.import_module("cupy")
    others = {"`cupy.asarray`": lambda: cupy.asarray(array())}
    race("... into CuPy", SIZE, lambda: cupy.from_dlpack(ferry.to_device(array())), others)

    jax = importlib.import_module("jax")
    race(
        "... into JAX",
        SIZE,
        lambda: jax.dlpack.from_dlpack(ferry.to_device(array())).block_until_ready(),
        {"`jax.device_put`": lambda: jax.device_put(array()).block_until_ready()},
    )


def download() -> None:
    remote = random_bytes(SIZE).to("cuda")
    others: dict[str, Call] = {"`.cpu()`": remote.cpu}
    race("download 256 MiB", SIZE, lambda: ferry.to_host(remote), others | pinned_copies(SIZE, upload=False))
    race("... with no memory to use again", SIZE, lambda: ferry.to_host(remote), others, prepare=ferry.trim)


def small() -> None:
    host = random_bytes(4096)
    remote = host.to("cuda")
    race("upload 4 KiB", 4096, lambda: ferry.to_device(host), {"`.to()`": lambda: host.to("cuda")}, repeats=2000)
    race("download 4 KiB", 4096, lambda: ferry.to_host(remote), {"`.cpu()`": remote.cpu}, repeats=2000)


def model_of(size: int) -> dict[str, Any]:
    """The weights of a transformer's layers, in bfloat16: at least that many bytes."""
    shapes = [(2048, 2048)] * 4 + [(5632, 2048)] * 3 + [(2048,)] * 2
    weights: dict[str, Any] = {}
    while bytes_in(weights) < size:
        for shape in shapes:
            weights[f"weight.{len(weights)}"] = torch.randn(shape, dtype=torch.bfloat16, device="cuda").cpu()
    return weights


def bytes_in(weights: dict[str, Any]) -> int:
    return sum(tensor.nbytes for tensor in weights.values())


def state() -> None:
    weights = model_of(2 * 10**9)
    size = bytes_in(weights)
    loop: dict[str, Call] = {"a loop of `.to()`": lambda: {name: each.to("cuda") for name, each in weights.items()}}
    race("a state dict of 2 GB", size, lambda: ferry.to_device(weights), loop | pinned_copies(size))
    race("... into an empty allocator", size, lambda: ferry.to_device(weights), loop, prepare=torch.cuda.empty_cache)


def model() -> None:
    weights = model_of(2 * 10**9)
    size = bytes_in(weights)
    module = torch.nn.ParameterList(weights.values())
    del weights
    others: dict[str, Call] = {"`.to()`": lambda: module.to("cuda")}
    race(
        "a model of 2 GB to the GPU",
        size,
        lambda: ferry.to_device(module),
        others | pinned_copies(size),
        prepare=lambda: ferry.to_host(module),
    )
    others = {"`.cpu()`": module.cpu}
    race(
        "... and back",
        size,
        lambda: ferry.to_host(module),
        others | pinned_copies(size, upload=False),
        prepare=lambda: ferry.to_device(module),
    )


def blocks() -> None:
    count, block_bytes = 4096, 16 << 10
    size = count * block_bytes
    host = random_bytes(4 * size).view(-1, block_bytes).pin_memory()
    cache = torch.zeros_like(host, device="cuda")
    source_index, target_index = (torch.randperm(len(host))[:count] for _ in range(2))
    sources = [host[index] for index in source_index]
    targets = [cache[index] for index in target_index]

    def in_a_loop(non_blocking: bool = False) -> None:
        for source, target in zip(sources, targets, strict=True):
            target.copy_(source, non_blocking)

    def by_a_gather() -> None:
        cache[target_index] = host[source_index].to("cuda")

    def by_index() -> None:
        ferry.copy(host, cache, source_index=source_index, target_index=target_index)

    loops: dict[str, Call] = {"a loop of `copy_`": in_a_loop, "... that doesn't block": lambda: in_a_loop(True)}
    race("4,096 pinned blocks of 16 KiB", size, lambda: ferry.copy(sources, targets), loops)
    race("... by index", size, by_index, {"a gather and one copy": by_a_gather} | pinned_copies(size))


def scalars() -> None:
    losses = [each.clone() for each in torch.rand(1000, device="cuda")]
    loop: dict[str, Call] = {"a loop of `.item()`": lambda: [each.item() for each in losses]}
    race("1,000 scalars to the host", 4000, lambda: [each.item() for each in ferry.to_host(losses)], loop, repeats=3)


def gaps() -> None:
    cropped = random_bytes(400 << 20).view(torch.float32).view(-1, 1280, 1280)[:, 100:1124, 100:1124]
    others: dict[str, Call] = {"`.to()`": lambda: cropped.to("cuda")}
    race("a cropped tensor of 256 MiB", cropped.nbytes, lambda: ferry.to_device(cropped), others)

    cupy = importlib.import_module("cupy")
    half = random_bytes(4 * SIZE).numpy().view(np.float32).reshape(-1, 4096)[:, :2048]
    others = {"`cupy.asarray`": lambda: cupy.asarray(half)}
    race("a NumPy slice of 512 MiB into CuPy", half.nbytes, lambda: cupy.from_dlpack(ferry.to_device(half)), others)


def tree() -> None:
    jax = importlib.import_module("jax")
    leaves = {f"w{number}": random_bytes(256 << 10).numpy().view(np.float32) for number in range(300)}
    size = bytes_in(leaves)
    race(
        "300 arrays of 256 KiB into JAX",
        size,
        lambda: jax.block_until_ready(jax.tree.map(jax.dlpack.from_dlpack, ferry.to_device(leaves))),
        {"`jax.device_put`": lambda: jax.block_until_ready(jax.device_put(leaves))},
    )
    # JAX keeps what it has fetched, so each call gets a new tree.
    remote: list[Any] = []
    race(
        "... and back",
        size,
        lambda: ferry.to_host(remote.pop()),
        {"`jax.device_get`": lambda: jax.device_get(remote.pop())},
        prepare=lambda: remote.append(jax.block_until_ready(jax.device_put(leaves))),
    )


def transfer() -> None:
    """Beside the case that times Transfer from C++, on one source and target as that has."""
    host = random_bytes(SIZE)
    remote = host.to("cuda")
    calls: dict[str, Call] = {"upload": lambda: ferry.to_device(host), "download": lambda: ferry.to_host(remote)}
    for direction, call in calls.items():
        ours, theirs = [], []
        for _ in range(ROUNDS):
            (result,) = ferry.run(f"{direction}:aligned", size=SIZE, method="tuned", iterations=15, device="cuda:0")
            theirs.append(result.time_ns["p50"] / 1e9)
            ours.append(statistics.median(seconds_of(call, 1) for _ in range(15)))
        print_row(f"{direction} 256 MiB", SIZE, "`Transfer` from C++", ours, theirs)


def loaders_of(path: str) -> dict[str, Call]:
    """Each gives a dict of tensors on the GPU."""

    def by_prefetch() -> object:
        with importlib.import_module("safetensors").safe_open(path, framework="pt", device="cuda:0") as file:
            return dict(file.prefetch())

    def by_fastsafetensors() -> object:
        with importlib.import_module("fastsafetensors").fastsafe_open(path, device="cuda:0", nogds=True) as file:
            return {name: file.get_tensor(name) for name in file.keys()}

    def by_instanttensor(backend: str) -> object:
        package = importlib.import_module("instanttensor")
        with package.safe_open(path, framework="pt", device=0, backend=getattr(package.Backend, backend)) as file:
            return dict(file.tensors())

    return {
        "safetensors' `prefetch`": by_prefetch,
        "fastsafetensors": by_fastsafetensors,
        # By default it would read a disk past the page cache.
        "InstantTensor, mapped": lambda: by_instanttensor("MMAP"),
        "InstantTensor, with io_uring": lambda: by_instanttensor("URING_BUFFERED"),
    }


def safetensors() -> None:
    weights = model_of(4 * 10**9)
    size = bytes_in(weights)
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "model.safetensors")
        importlib.import_module("safetensors.torch").save_file(weights, path)

        def ours() -> Any:
            return ferry.load_safetensors(path, framework="torch")

        others = loaders_of(path)
        for load in (ours, *others.values()):
            loaded: Any = load()
            assert all(torch.equal(loaded[name], tensor.to("cuda")) for name, tensor in weights.items())
        del loaded
        race("4 GB of safetensors", size, ours, others | pinned_copies(size))
        race("... into an empty allocator", size, ours, others, prepare=torch.cuda.empty_cache)


def train(batches: Iterable[Any], model: Any) -> None:
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
    for (batch,) in batches:
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()


def train_both_ways(job: str, data: Any, **options: Any) -> None:
    model = torch.nn.Linear(data.shape[-1], 256, device="cuda")
    dataset = torch.utils.data.TensorDataset(data)
    plain = torch.utils.data.DataLoader(dataset, **options)
    pinning = torch.utils.data.DataLoader(dataset, pin_memory=True, **options)

    def theirs() -> None:
        train(([each.to("cuda", non_blocking=True) for each in batch] for batch in pinning), model)

    race(job, data.nbytes, lambda: train(ferry.prefetch(plain), model), {"`pin_memory`, `non_blocking`": theirs})


def training() -> None:
    """An epoch of 32 batches of 64 MiB."""
    data = torch.randn(32, 256, 65536, device="cuda").cpu()
    train_both_ways("training on ready batches", data, batch_size=None)
    samples = data.flatten(0, 1)
    train_both_ways("... collated in the loop", samples, batch_size=256)
    train_both_ways("... collated by 4 workers", samples, batch_size=256, num_workers=4, persistent_workers=True)


def main() -> None:
    jobs = {
        job.__name__: job
        for job in (upload, download, small, state, model, blocks, scalars, gaps, tree, transfer, safetensors, training)
    }
    if not set(sys.argv[1:]) <= set(jobs):
        sys.exit(__doc__)
    print("| job | against | theirs | Ferry | speed-up |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or jobs:
        jobs[name]()


if __name__ == "__main__":
    main()
