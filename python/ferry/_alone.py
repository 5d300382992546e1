"""One small array, on which Ferry gains nothing. So its library's own call moves it, with as little as possible around.

Each function returns None or False where the call is not such a one. `Queue.await_work` lets Ctrl-C through, and
refuses a stream that captures a graph.
"""

from typing import Any

from ._frameworks import cupy, reader_of_type, torch
from ._places import Place

SMALL_BELOW = 1 << 20


def _gains_nothing(tensor: Any, on_host: Any) -> bool:
    try:
        is_small = tensor.nbytes < SMALL_BELOW
    except RuntimeError:
        # It is sparse.
        return False
    if torch.device_count() == 1:
        return bool(is_small or (on_host is not None and on_host.is_contiguous() and on_host.is_pinned()))
    # PyTorch's call would miss another GPU's work on pinned memory.
    return bool(is_small and (on_host is None or not on_host.is_pinned()))


def to_device(array: Any, place: Place) -> Any:
    if reader_of_type(array.__class__) is not torch.region_of or not array.is_cpu:
        return None
    ordinal = torch.ordinal_for(place)
    if ordinal is None or not _gains_nothing(array, array):
        return None
    torch.current_queue(ordinal).await_work()
    return array.to(torch.device_of(ordinal))


def to_host(array: Any) -> Any:
    reader = reader_of_type(array.__class__)
    if reader is torch.region_of and array.is_cuda and _gains_nothing(array, None):
        torch.current_queue(array.get_device()).await_work()
        return array.cpu()
    if reader is cupy.region_of and array.nbytes < SMALL_BELOW and array.flags.c_contiguous:
        cupy.current_queue(array.data.device_id).await_work()
        return array.get()
    return None


def copy(source: Any, target: Any) -> bool:
    if (
        reader_of_type(target.__class__) is not torch.region_of
        or reader_of_type(source.__class__) is not torch.region_of
    ):
        return False
    remote, on_host = (target, source) if target.is_cuda else (source, target)
    if not remote.is_cuda or not on_host.is_cpu or not _gains_nothing(target, on_host):
        return False
    queue = torch.current_queue(remote.get_device())
    queue.await_work()
    try:
        target.copy_(source)
    except RuntimeError:
        # The general way names the cause.
        return False
    # PyTorch leaves it to a kernel to put the elements in another order.
    if remote is target and not target.is_contiguous():
        queue.finish()
    return True
