"""copy."""

from typing import Any

from . import _blocks, _detours
from ._core import Batch, copy_alone
from ._frameworks import torch
from ._pairs import Pairs
from ._places import ANYWHERE, Place


def copy(
    source: Any,
    target: Any,
    *,
    source_index: Any = None,
    target_index: Any = None,
    stream: Any = None,
    queue: Any = None,
) -> None:
    """Copies into arrays that exist, on the host or a device, as `to_device` does into new ones.

    The two are arrays with any strides, or containers of such pairs. Between tensors it does what `copy_` does. Other
    arrays have one shape, and the target's dtype must hold the source's values, or both be floats. Arrays without gaps
    must not overlap, but for blocks by index. Any others that may overlap go one pair after another.

    Args:
        source_index, target_index: whole numbers that choose blocks along the first axis, as in
            `target[target_index] = source[source_index]`. They apply to each pair.
        stream, queue: as for `to_device`.
    """
    place = ANYWHERE if stream is None and queue is None else Place(None, stream, queue)
    if source_index is not None or target_index is not None:
        place.within(_blocks.copy, Pairs(source, target), source_index, target_index, place)
    elif place is not ANYWHERE or not copy_alone(source, target):
        place.within(_copy_pairs, Pairs(source, target), place)


def _copy_pairs(pairs: Pairs, place: Place) -> None:
    batch = Batch(place, False, False)
    others = batch.add_pairs(pairs.sources, pairs.targets, pairs.path_of)
    if others is None:
        for index in range(len(pairs.sources)):
            if place is not ANYWHERE or not copy_alone(pairs.sources[index], pairs.targets[index]):
                _copy_pairs(pairs.only(index), place)
        return

    steps = []
    for index, origin, destination in others:
        source, target, path = pairs.sources[index], pairs.targets[index], pairs.path_of(index)
        if _detours.are_tensors(source, target):
            steps.append(_detours.plan_for_tensors(batch, source, target, origin, destination, path))
        else:
            steps.append(_detours.plan(batch, torch.require_plain(origin), torch.require_plain(destination), path))
    batch.run()
    for step in steps:
        step()
