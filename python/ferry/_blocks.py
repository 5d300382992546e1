"""`copy` by index."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import Batch, Blocks, Region, are_apart, tensor_queue
from ._detours import Step, are_tensors
from ._errors import UsageError
from ._frameworks import reader_for, torch
from ._host_memory import as_array
from ._moving import to_host
from ._pairs import Pairs
from ._places import Place


def copy(pairs: Pairs, source_index: Any, target_index: Any, place: Place) -> None:
    sources = _places_in(source_index, "source_index", place)
    targets = _places_in(target_index, "target_index", place)
    blocks_between = functools.cache(lambda given, wanted: Blocks(given, sources, wanted, targets))
    together = Batch(place, False, False)
    origins, destinations = list(map(together.read, pairs.sources)), list(map(together.read, pairs.targets))
    may_go_together = are_apart(origins, destinations)

    steps: list[Step] = []
    for index, (source, target) in enumerate(zip(pairs.sources, pairs.targets, strict=True)):
        origin, destination, path = origins[index], destinations[index], pairs.path_of(index)
        given = tuple(source.shape) if origin is None else origin.layout.shape
        wanted = tuple(target.shape) if destination is None else destination.layout.shape
        if not given or not wanted or given[1:] != wanted[1:]:
            raise UsageError(f"source{path} has the shape {given}, and target{path} {wanted}: their blocks differ")
        if destination is not None and not destination.writable:
            raise UsageError(f"target{path} is read-only")

        blocks = blocks_between(given[0], wanted[0])
        batch = together if may_go_together else Batch(place, False, False)
        if batch is not together:
            steps.append(batch.run)
        if origin is not None and destination is not None and batch.add_blocks(origin, destination, blocks):
            if destination.is_tensor:
                torch.note_change(target)
        elif are_tensors(source, target):
            steps.append(_by_pytorch(batch, source, target, blocks))
        else:
            steps.append(_on_host(batch, torch.require_plain(origin), torch.require_plain(destination), blocks, path))
    together.run()
    for step in steps:
        step()


def _places_in(index: Any, name: str, place: Place) -> NDArray[np.int64] | None:
    if index is None:
        return None
    if reader_for(index) is not None:
        index = to_host(index, stream=place.stream)
    places = np.asarray(index)
    if places.ndim != 1 or (places.size != 0 and places.dtype.kind not in "iu"):
        raise UsageError(f"{name} takes a list of whole numbers, not {places.dtype} of the shape {places.shape}")
    if places.dtype == np.uint64 and places.size != 0 and places.max() >= 2**63:
        raise UsageError(f"{name} has {places.max()}, which is beyond any array")
    return np.ascontiguousarray(places, np.int64)


def _by_pytorch(batch: Batch, source: Any, target: Any, blocks: Blocks) -> Step:
    for region in filter(None, map(batch.read, (source, target))):
        batch.follow(region)

    def step() -> None:
        target[blocks.targets] = source[blocks.sources].to(target.device, target.dtype)
        if target.is_cuda:
            tensor_queue(target.get_device()).finish()

    return step


def _on_host(batch: Batch, source: Region, target: Region, blocks: Blocks, path: str) -> Step:
    if source.layout.element != target.layout.element or source.queue is not None or target.queue is not None:
        raise UsageError(
            f"by index, source{path} and target{path} need one dtype, memory that is apart, and blocks that lie "
            "alike, without gaps"
        )
    batch.follow(source)
    batch.follow(target)
    if target.is_tensor:
        torch.note_change(target.owner)

    def step() -> None:
        as_array(target)[blocks.targets] = as_array(source)[blocks.sources]

    return step
