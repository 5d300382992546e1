"""Any array with `__cuda_array_interface__`, such as numba's."""

from typing import Any

import numpy as np

from .. import _core, _elements
from .._core import Layout, Region
from .._errors import UsageError
from .._places import Place, cuda_queue

LEGACY_STREAM = 1


def region_of(array: Any, place: Place) -> Region:
    interface = array.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise UsageError(f"this {type(array).__name__} would lose its mask; copy its data and its mask apart")
    # The interface's own name for a record has no fields.
    dtype = array.dtype if isinstance(getattr(array, "dtype", None), np.dtype) else np.dtype(interface["typestr"])
    layout = Layout(interface["shape"], _elements.from_numpy(dtype), interface.get("strides"))
    address, is_read_only = interface["data"]
    # numba names no stream for an array whose kernels go to the default one.
    queue = cuda_queue(_core.cuda_ordinal_of(address or 0), interface.get("stream") or LEGACY_STREAM)
    return Region(layout, array, address or 0, queue, 0, not is_read_only)
