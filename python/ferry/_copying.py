"""copy."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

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
    if place is ANYWHERE and source_index is None and target_index is None and copy_alone(source, target):
        return

    pairs = Pairs(source, target)
    if not any(map(_may_omit_fields, pairs.targets)):
        _copy_whole_elements(pairs, source_index, target_index, place)
        return
    for index in range(len(pairs.targets)):
        with _sparing_other_fields(pairs.only(index), place) as pair:
            _copy_whole_elements(pair, source_index, target_index, place)


def _copy_whole_elements(pairs: Pairs, source_index: Any, target_index: Any, place: Place) -> None:
    if source_index is None and target_index is None:
        place.within(_copy_pairs, pairs, place)
    else:
        place.within(_blocks.copy, pairs, source_index, target_index, place)


def _may_omit_fields(target: Any) -> bool:
    """The gaps in the records of `points[["x", "y"]]` are the other fields of `points`."""
    if not isinstance(target, np.ndarray) or target.dtype.names is None:
        return False
    return bool(sum(target.dtype[name].itemsize for name in target.dtype.names) < target.itemsize)


@contextlib.contextmanager
def _sparing_other_fields(pair: Pairs, place: Place) -> Iterator[Pairs]:
    """Gives such a target a stand-in, and afterwards takes only its own fields from that."""
    target = pair.targets[0]
    if not _may_omit_fields(target) or not target.flags.writeable:
        yield pair
        return
    stand_in = np.empty(target.shape, target.dtype)
    place.within(_copy_pairs, Pairs(target, stand_in), place)
    pair.targets[0] = stand_in
    yield pair
    for name in target.dtype.names:
        target[name] = stand_in[name]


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
