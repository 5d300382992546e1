"""NumPy's arrays and scalars, and the buffer protocol."""

from typing import Any

import numpy as np

from .. import _array, _elements
from .._errors import UsageError
from .._places import ANYWHERE, Place, is_instance
from .._regions import Layout, Region, address_of, new_on_host


def region_of(value: Any, place: Place) -> Region:
    if is_instance(value, "numpy.ma", "MaskedArray"):
        raise UsageError("a masked array would lose its mask; copy its .filled(), or its .data and .mask")
    array = np.asarray(value)
    strides = None if array.flags.c_contiguous else array.strides
    layout = Layout(array.shape, _elements.from_numpy(array.dtype), strides)
    writable = array.flags.writeable and not isinstance(value, np.generic)
    return Region(layout, array, address_of(array), writable=writable)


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


def new_on_host_like(layout: Layout) -> tuple[object, Region]:
    """A NumPy array where it has the dtype."""
    dtype = _elements.to_numpy(layout.element)
    if dtype is None:
        own = _array.Array(layout, None)
        return own, _array.region_of(own, ANYWHERE)
    region = new_on_host(layout)
    strides = layout.strides if layout.nbytes else None
    return np.ndarray(layout.shape, dtype, region.owner, strides=strides), region
