#!/usr/bin/env python3
"""Usage: advised_programs.py PROGRAM FOLDER [--followed]

Programs for advice.py. Each sets itself up, waits for a line on standard input, and prints the seconds of its work.
With --followed, it has the change that the trace names. Those that have none are to run under `ferry boost`.
"""

import importlib
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import ferry

Work = Callable[[], object]
load = importlib.import_module


def llama(device: str) -> Any:
    """Of 2.2 GB, with random weights."""
    torch, transformers = load("torch"), load("transformers")
    config = transformers.LlamaConfig(hidden_size=2048, intermediate_size=5632, num_hidden_layers=19)
    with torch.device("cuda"):
        return transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).to(device)


def with_torch(work: Work) -> Work:
    torch = load("torch")
    torch.ones(1, device="cuda").sum().item()
    return lambda: (work(), torch.cuda.synchronize())


def prepare(folder: Path, followed: bool) -> Work:
    return lambda: llama("cuda").save_pretrained(folder / "llama")


def loading(folder: Path, followed: bool) -> Work:
    kind = load("transformers").LlamaForCausalLM
    return with_torch(lambda: [kind.from_pretrained(folder / "llama", device_map="cuda").dtype for _ in range(3)])


def offloading(folder: Path, followed: bool) -> Work:
    torch = load("torch")
    model = llama("cuda").requires_grad_(False)
    words = torch.ones(1, 16, dtype=torch.long, device="cuda")
    model(words)
    load("accelerate").cpu_offload(ferry.to_host(model), torch.device("cuda", 0))
    return with_torch(lambda: [model(words).logits for _ in range(5)])


def checkpoints(folder: Path, followed: bool) -> Work:
    state = llama("cuda").state_dict()

    def fetch() -> Any:
        return ferry.to_host(state) if followed else {name: tensor.cpu() for name, tensor in state.items()}

    return with_torch(lambda: [len(fetch()) for _ in range(2)])


def gradient_norms(folder: Path, followed: bool) -> Work:
    torch = load("torch")
    norms = [torch.rand((), device="cuda") for _ in range(400)]

    def log() -> object:
        return torch.stack(norms).tolist() if followed else [norm.item() for norm in norms]

    return with_torch(lambda: [log() for _ in range(200)])


def cupy_filter(folder: Path, followed: bool) -> Work:
    cupy = load("cupy")
    frames = [np.full(16 << 20, value, np.float32) for value in range(8)]
    cupy.ones(16 << 20, np.float32).max().item()

    def peak(frame: Any) -> Any:
        return (cupy.from_dlpack(ferry.to_device(frame)) if followed else cupy.asarray(frame)).max().item()

    return lambda: [peak(frame) for frame in frames * 16]


def jax_inference(folder: Path, followed: bool) -> Work:
    jax = load("jax")
    batches = [np.full(16 << 20, value, np.float32) for value in range(8)]
    model = jax.jit(jax.numpy.tanh)
    model(jax.numpy.zeros(16 << 20)).block_until_ready()

    def infer(batch: Any) -> Any:
        if followed:
            return ferry.to_host(model(jax.dlpack.from_dlpack(ferry.to_device(batch))))
        return jax.device_get(model(jax.device_put(batch)))

    return lambda: [infer(batch)[0] for batch in batches * 8]


def main() -> None:
    name, folder = sys.argv[1:3]
    work = globals()[name](Path(folder), "--followed" in sys.argv)
    print("ready", flush=True)
    sys.stdin.readline()
    start = time.perf_counter()
    work()
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
