"""PyOpenCL's arrays."""

import importlib
from typing import Any

from .. import _elements
from .._core import Layout, Region
from .._errors import UsageError
from .._places import Place, is_instance, opencl_queue


def region_of(array: Any, place: Place) -> Region:
    if array.base_data is not None and not is_instance(array.base_data, "pyopencl", "MemoryObjectHolder"):
        raise UsageError("this PyOpenCL array lies in shared virtual memory; Ferry takes those in a buffer")
    chosen = array.queue if place.pyopencl_queue is None else place.pyopencl_queue
    if chosen is None:
        raise UsageError("this PyOpenCL array has no queue; give one with queue=")
    if array.context is not None and array.context != chosen.context:
        raise UsageError("the PyOpenCL array and the queue belong to different contexts")
    queue = opencl_queue(chosen)

    if array.queue is not None and array.queue != chosen:
        array.queue.finish()
    # Work on it in any other queue.
    if any(event.command_queue != chosen for event in array.events):
        array.finish()
    layout = Layout(tuple(map(int, array.shape)), _elements.from_numpy(array.dtype), tuple(map(int, array.strides)))
    memory = 0 if array.base_data is None else array.base_data.int_ptr
    return Region(layout, array, memory, queue, int(array.offset))


def new_like(layout: Layout, place: Place) -> tuple[object, Region]:
    """In C's or Fortran's order, since PyOpenCL computes with no other."""
    shape, element = layout.shape, layout.element
    fortran = Layout(shape, element, Layout(shape[::-1], element).strides[::-1])
    order = "F" if layout == fortran and not layout.is_in_c_order else "C"
    dtype = _elements.require_numpy(layout.element)
    array = importlib.import_module("pyopencl.array").empty(place.pyopencl_queue, layout.shape, dtype, order)
    return array, region_of(array, place)
