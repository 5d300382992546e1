"""A PyTorch script that knows nothing of Ferry, for watching.py. It runs each job named on a line of its input, and
prints the seconds that one step of it took."""

import importlib
import itertools
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
from torch import nn

Step = Callable[[], object]


def random_bytes(size: int) -> Any:
    return torch.randint(256, (size,), dtype=torch.uint8, device="cuda").cpu()


def upload() -> Step:
    tensor = itertools.cycle([random_bytes(256 << 20) for _ in range(4)]).__next__

    def upload_step() -> object:
        return tensor().to("cuda")

    return upload_step


def download() -> Step:
    remote = torch.ones(256 << 20, dtype=torch.uint8, device="cuda")

    def download_step() -> object:
        return remote.cpu()

    return download_step


def numba() -> Step:
    array = random_bytes(256 << 20).numpy()
    remote = importlib.import_module("numba.cuda").to_device(array)
    return lambda: remote.copy_to_device(array)


def cupy() -> Step:
    remote = importlib.import_module("cupy").ones(256 << 20, "uint8")
    return lambda: remote.get()


def state() -> Step:
    """The weights of 20 layers of a transformer, in bfloat16: 2 GB."""
    shapes = ([(2048, 2048)] * 4 + [(5632, 2048)] * 3 + [(2048,)] * 2) * 20
    weights = [torch.randn(shape, dtype=torch.bfloat16, device="cuda").cpu() for shape in shapes]

    def state_step() -> object:
        return list(map(torch.Tensor.cuda, weights))

    return state_step


def small() -> Step:
    tensor = random_bytes(4096)
    return lambda: tensor.to("cuda")


def pinned() -> Step:
    tensor = random_bytes(4 << 20).pin_memory()
    return lambda: tensor.to("cuda")


def training(model: Any, batch: Any) -> Step:
    model = model.cuda()
    labels = torch.randint(10, batch.shape[:1])
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3, momentum=0.9)

    def step() -> object:
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(batch.to("cuda")), labels.to("cuda"))
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


def transformer() -> Step:
    layers = [nn.TransformerEncoderLayer(512, 8, batch_first=True) for _ in range(4)]
    return training(nn.Sequential(*layers, nn.Flatten(), nn.Linear(128 * 512, 10)), torch.randn(32, 128, 512))


def tiny() -> Step:
    """Its time is all the host's, where tracing costs most."""
    return training(nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 10)), torch.randn(32, 64))


def main() -> None:
    jobs = {job.__name__: job for job in (upload, download, numba, cupy, state, small, pinned, transformer, tiny)}
    steps: dict[str, Step] = {}
    for line in sys.stdin:
        name, count = line.split()
        if name not in steps:
            steps[name] = jobs[name]()
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(int(count)):
            steps[name]()
        torch.cuda.synchronize()
        print((time.perf_counter() - start) / int(count), flush=True)


if __name__ == "__main__":
    main()
