"""NumPy's arrays and scalars, and the buffer protocol."""

from typing import Any

import numpy as np

from .. import _array, _core, _elements, _host_memory
from .._core import Layout, Region
from .._errors import UsageError
from .._places import ANYWHERE, Place, is_instance


def region_of(value: Any, place: Place) -> Region:
    if is_instance(value, "numpy.ma", "MaskedArray"):
        raise UsageError("a masked array would lose its mask; copy its .filled(), or its .data and .mask")
    array = np.asarray(value)
    if isinstance(value, np.generic):
        # It is a copy, so a write would be lost.
        array.flags.writeable = False
    return _core.read_numpy(array)


def holds_text_or_objects(array: Any) -> bool:
    return bool(array.dtype.kind in "SUT" or array.dtype.hasobject)


def has_buffer(value: Any) -> bool:
    if isinstance(value, str):
        return False
    try:
        memoryview(value).release()
    except TypeError:
        return False
    return True


def region_of_buffer(value: Any, place: Place) -> Region:
    # A new view, since the caller could release one of their own in mid-copy.
    return region_of(np.asarray(memoryview(value)), place)


def new_on_host(layout: Layout) -> tuple[object, Region]:
    """A NumPy array where it has the dtype."""
    dtype = _elements.to_numpy(layout.element)
    if dtype is None:
        own = _array.Array(layout, None)
        return own, _array.region_of(own, ANYWHERE)
    array = _host_memory.new_array(layout, dtype)
    return array, _core.read_numpy(array)


def new_beside(other: Region, layout: Layout) -> Region:
    return _host_memory.new_region(layout)


def assign(source: Region, target: Region) -> None:
    if source.layout.element == target.layout.element:
        _host_memory.copy_bits(source, target)
    else:
        np.copyto(_as_numbers(target), _as_numbers(source), casting="unsafe")


def _as_numbers(region: Region) -> Any:
    return _host_memory.as_array(region).view(_elements.require_numpy(region.layout.element))
