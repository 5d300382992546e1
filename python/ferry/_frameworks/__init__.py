"""Finds the memory of each library's arrays. No library is imported that the program hasn't imported itself."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _array
from .._core import Queue, Region
from .._places import Place
from . import cuda_array, cupy, dlpack, numpy, pyopencl, torch

RegionOf = Callable[[Any, Place], Region | None]


def _is_subclass(kind: type, module: str, name: str) -> bool:
    return issubclass(kind, getattr(sys.modules.get(module), name, ()))


@functools.lru_cache(maxsize=256)
def reader_of_type(kind: type) -> RegionOf | None:
    if _is_subclass(kind, "torch", "Tensor"):
        return torch.region_of
    if issubclass(kind, np.ndarray | np.generic) and not issubclass(kind, str):
        return numpy.region_of
    if issubclass(kind, _array.Array):
        return _array.region_of
    if _is_subclass(kind, "cupy", "ndarray"):
        return cupy.region_of
    if _is_subclass(kind, "pyopencl.array", "Array"):
        return pyopencl.region_of
    if hasattr(kind, "__dlpack__"):
        return dlpack.region_of
    if hasattr(kind, "__cuda_array_interface__"):
        return cuda_array.region_of
    return None


def reader_for(value: Any) -> RegionOf | None:
    """None for what is no array."""
    reader = reader_of_type(value.__class__)
    if reader is None and numpy.has_buffer(value):
        return numpy.region_of_buffer
    return reader


# The bindings call these two.


def region_of(array: Any, place: Place) -> Region | None:
    """None for a tensor."""
    reader = reader_for(array)
    assert reader is not None
    return reader(array, place)


def queues_for_pinned_memory(of_tensor: bool) -> list[Queue]:
    # Either library's pinned memory may be behind a NumPy array.
    return torch.current_queues() if of_tensor else torch.current_queues() + cupy.current_queues()
