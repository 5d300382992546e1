"""Any array with `__dlpack__`, such as JAX's."""

from typing import Any

from .. import _core, _elements
from .._array import DLPACK_CPU, DLPACK_CUDA
from .._core import Layout, Region
from .._errors import UsageError
from .._places import Place, cuda_device, is_instance

DLPACK_CUDA_HOST = 3
DLPACK_CUDA_MANAGED = 13
LEGACY_STREAM = 1  # DLPack forbids its other handle, 0


def region_of(array: Any, place: Place) -> Region:
    try:
        queue = _queue_for(array, place)
        imported = _core.import_capsule(_capsule_of(array, queue))
    except (AttributeError, BufferError, RuntimeError) as refusal:
        raise UsageError(f"a {type(array).__name__} won't give its memory through DLPack: {refusal}") from refusal

    element = _elements.from_dlpack(imported.element)
    layout = Layout(imported.shape, element, [step * element.size for step in imported.strides])
    writable = imported.writable and not is_instance(array, "jax", "Array")
    return Region(layout, imported, imported.address, queue, 0, writable)


def _queue_for(array: Any, place: Place) -> _core.Queue | None:
    kind, number = array.__dlpack_device__()
    if kind in (DLPACK_CPU, DLPACK_CUDA_HOST):
        return None
    if kind in (DLPACK_CUDA, DLPACK_CUDA_MANAGED):
        return place.queue_on(cuda_device(number))
    raise UsageError(f"Ferry takes DLPack arrays of the host and of CUDA, and this one's device type is {int(kind)}")


def _capsule_of(array: Any, queue: _core.Queue | None) -> object:
    """The library has that queue wait for its own work on the array."""
    ordering = {} if queue is None else {"stream": queue.handle or LEGACY_STREAM}
    try:
        return array.__dlpack__(max_version=(1, 1), **ordering)
    except TypeError:
        # The protocol's own way to find that a library has only the older kind of capsule.
        return array.__dlpack__(**ordering)
