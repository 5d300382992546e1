"""Memory on the host for results and for steps on the way."""

import types
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import Layout, Region


def new_array(layout: Layout, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Of a dense layout."""
    size = layout.nbytes
    memory = _core.host_bytes(size) if size >= _core.recycled_from else None
    return np.ndarray(layout.shape, dtype, memory, 0, layout.strides if size else None)


def new_region(layout: Layout) -> Region:
    """For any dtype, also one that NumPy lacks."""
    array = new_array(layout, _opaque_dtype(layout))
    return Region(layout, array, array.ctypes.data)


def _opaque_dtype(layout: Layout) -> np.dtype[Any]:
    return np.dtype(f"V{layout.element.size}")


def as_array(region: Region) -> NDArray[np.void]:
    """Its elements are bits with no meaning."""
    layout = region.layout
    interface = {
        "version": 3,
        "data": (region.memory, not region.writable),
        "shape": layout.shape,
        "strides": layout.strides,
        "typestr": _opaque_dtype(layout).str,
    }
    return np.asarray(types.SimpleNamespace(__array_interface__=interface, owner=region))


def copy_bits(source: Region, target: Region) -> None:
    np.copyto(as_array(target), as_array(source))
