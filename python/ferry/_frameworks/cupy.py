"""CuPy's arrays."""

import sys
from typing import Any

from .. import _elements
from .._places import ANYWHERE, Place, cuda_queue
from .._regions import Layout, Region


def region_of(array: Any, place: Place) -> Region:
    ordinal = array.device.id
    stream = sys.modules["cupy"].cuda.get_current_stream(ordinal)
    strides = None if array.flags.c_contiguous else array.strides
    layout = Layout(array.shape, _elements.from_numpy(array.dtype), strides)
    return Region(layout, array, array.data.ptr, cuda_queue(ordinal, stream.ptr), make_contiguous=_make_contiguous)


def _make_contiguous(array: Any) -> Region:
    with array.device:
        return region_of(array.copy(order="C"), ANYWHERE)
