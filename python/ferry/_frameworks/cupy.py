"""CuPy's arrays."""

import sys
from typing import Any

from .. import _elements
from .._core import Layout, Queue, Region, recycled_from
from .._places import ANYWHERE, Place, cuda_queue


def _current_queue(ordinal: int) -> Queue:
    return cuda_queue(ordinal, sys.modules["cupy"].cuda.get_current_stream(ordinal).ptr)


def current_queues() -> list[Queue]:
    return [_current_queue(sys.modules["cupy"].cuda.Device().id)] if "cupy" in sys.modules else []


def region_of(array: Any, place: Place) -> Region:
    layout = Layout(array.shape, _elements.from_numpy(array.dtype), array.strides)
    memory = array.data
    return Region(layout, array, memory.ptr, _current_queue(memory.device_id))


def is_small(value: Any) -> bool:
    """Whether it is an array of CuPy's on which Ferry gains nothing."""
    is_cupys = type(value) is getattr(sys.modules.get("cupy"), "ndarray", None)
    return bool(is_cupys and value.nbytes < recycled_from and value.flags.c_contiguous)


def download_alone(array: Any) -> Any:
    _current_queue(array.data.device_id).await_work()
    return array.get()


def new_beside(other: Region, layout: Layout) -> Region:
    cupy = sys.modules["cupy"]
    with other.owner.device:
        memory = cupy.cuda.alloc(layout.nbytes)
        array = cupy.ndarray(layout.shape, _elements.require_numpy(layout.element), memory, layout.strides)
    return region_of(array, ANYWHERE)


def assign(source: Region, target: Region) -> None:
    with target.owner.device:
        sys.modules["cupy"].copyto(target.owner, source.owner, casting="unsafe")
