"""load_safetensors."""

import contextlib
import functools
import importlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from . import _core, _elements
from ._core import Layout, Region
from ._errors import Error, UsageError
from ._frameworks import torch
from ._frameworks.torch_streams import NewTensors
from ._moving import new_on_device
from ._places import Place, default_device
from ._safetensors import Shard, open_shards

Allocate = Callable[[Layout], tuple[object, Region]]


def load_safetensors(
    path: str | os.PathLike[str],
    device: Any = None,
    *,
    framework: str | None = None,
    stream: Any = None,
    queue: Any = None,
) -> dict[str, Any]:
    """Loads a safetensors file, or a folder or index of shards, straight onto a device.

    Every header is checked before anything is allocated. A file that is damaged, cut off or missing raises UsageError,
    with the cause.

    Args:
        path: a `.safetensors` file, a `.safetensors.index.json`, or a folder.
        device, stream, queue: as for `to_device`.
        framework: "torch" (or "pt") for tensors. By default each is a `ferry.Array`, or with `queue` PyOpenCL's array.

    Returns:
        The arrays by name. Each has memory of its own.
    """
    if framework not in (None, "torch", "pt"):
        raise UsageError(
            f"framework={framework!r} must be 'torch' or None; other libraries take Ferry's arrays by DLPack"
        )
    with contextlib.ExitStack() as open_files:
        shards = open_shards(Path(os.path.expanduser(os.fsdecode(path))), open_files)
        place = Place(device, stream, queue)
        return place.within(_load_all, shards, place, framework)


def _load_all(shards: list[Shard], place: Place, framework: str | None) -> dict[str, Any]:
    queue, allocate = _array_maker(place, shards) if framework is None else _tensor_maker(place)
    weights: dict[str, Any] = {}
    for shard in shards:
        _load(shard, queue, allocate, weights)
    return weights


def _array_maker(place: Place, shards: list[Shard]) -> tuple[_core.Queue, Allocate]:
    if place.pyopencl_queue is not None:
        for element in {tensor.layout.element for shard in shards for tensor in shard.tensors}:
            _elements.require_numpy(element)
    device = place.device or default_device()
    return place.queue_on(device), lambda layout: new_on_device(layout, place, device)


def _tensor_maker(place: Place) -> tuple[_core.Queue, Allocate]:
    importlib.import_module("torch")
    ordinal = torch.ordinal_for(place)
    if ordinal is None:
        raise UsageError("PyTorch has no tensors on an OpenCL device; leave framework= out")
    if place.queue is not None:
        place.queue.wait()
    tensors = NewTensors(place, ordinal)

    def allocate(layout: Layout) -> tuple[object, Region]:
        tensor = tensors.make(layout)
        return tensor, Region(layout, tensor, tensor.data_ptr(), tensors.queue)

    return tensors.queue, allocate


def _load(shard: Shard, queue: _core.Queue, allocate: Allocate, weights: dict[str, object]) -> None:
    def parts() -> Iterator[tuple[int, _core.View]]:
        for tensor in shard.tensors:
            weights[tensor.name], region = allocate(tensor.layout)
            if tensor.layout.nbytes != 0:
                yield tensor.start, queue.device.view(region.memory, region.offset, tensor.layout.nbytes)

    try:
        queue.read(shard.descriptor, functools.partial(next, parts(), None))
    except Error as error:
        # The bindings know the file only by its descriptor.
        error.args = (f"loading '{shard.path}': {error}",)
        raise
