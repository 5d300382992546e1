"""New tensors that two streams use. PyTorch's allocator knows only the one that made a tensor, unless it is told."""

import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

from .. import _core
from .._places import Place, cuda_device, cuda_queue
from . import torch as tensors


def _cuda() -> Any:
    return sys.modules["torch"].cuda


@functools.cache
def _stream_beside(current: Any) -> tuple[Any, _core.Queue]:
    """With the queue that keeps it alive."""
    queue = cuda_device(current.device_index).new_queue()
    return _cuda().ExternalStream(queue.handle, current.device), queue


def _storages_of(tensor: Any) -> Iterator[Any]:
    torch = sys.modules["torch"]
    if hasattr(tensor, "__tensor_flatten__"):
        parts = [getattr(tensor, name) for name in tensor.__tensor_flatten__()[0]]
    elif tensor.layout is torch.sparse_coo:
        parts = [tensor._indices(), tensor._values()]
    elif tensor.layout in (torch.sparse_csr, torch.sparse_bsr):
        parts = [tensor.crow_indices(), tensor.col_indices(), tensor.values()]
    elif tensor.layout in (torch.sparse_csc, torch.sparse_bsc):
        parts = [tensor.ccol_indices(), tensor.row_indices(), tensor.values()]
    else:
        parts = []
        is_a_wrapper = torch._C._dispatch_keys(tensor).has(torch._C.DispatchKey.Python)
        if tensor.is_cuda and torch._C._has_storage(tensor) and not is_a_wrapper:
            yield tensor.untyped_storage()
    for part in parts:
        yield from _storages_of(part)


class NewTensors:
    """Those of one call, on one device. Each is safe to use on the caller's current stream, and on one that was given.

    With `beside_work`, they are made on a stream of Ferry's own, to be filled while the current one works.
    """

    __slots__ = ("_callers", "_given", "_own", "allocate", "ordinal", "queue")

    def __init__(self, place: Place, ordinal: int, beside_work: bool = False) -> None:
        """Within `place.within`."""
        self.ordinal = ordinal
        self.allocate: Callable[[Any], Any] | None = None  # where they need more than PyTorch's own call
        self.queue = _core.tensor_queue(ordinal)  # in which they are made
        self._given: Any = None
        self._own: Any = None
        self._callers: Any = None
        if place.callers_stream is not None:
            self._given, self._callers = place.stream, place.callers_stream
        elif beside_work and place.stream is None:
            self._callers = _cuda().current_stream(ordinal)
            self._own, own_queue = _stream_beside(self._callers)
            self.queue = cuda_queue(ordinal, own_queue.handle)
        else:
            return
        self.allocate = functools.partial(_for_two_streams, self._own, self._callers, ordinal, tensors.new_tensor_like)

    def make(self, layout: _core.Layout) -> Any:
        return _for_two_streams(self._own, self._callers, self.ordinal, tensors.new_tensor, layout)

    def move_by_pytorch(self, tensor: Any) -> Any:
        """On the caller's stream, since a subclass may hold memory that Ferry can't find."""
        if self._given is None:
            return tensor.to(tensors.device_of(self.ordinal))
        with _cuda().stream(self._callers):
            result = tensor.to(self.ordinal)
        torch = sys.modules["torch"]
        for storage in _storages_of(result):
            torch.empty(0, dtype=torch.uint8, device=storage.device).set_(storage).record_stream(self._given)
        return result

    def keep_pace(self) -> None:
        """The next uploads follow the work that is queued now. Or a loop could run ahead and fill the GPU's memory."""
        if self._own is not None:
            self._own.wait_stream(self._callers)


def _for_two_streams(own: Any, callers: Any, ordinal: int, allocate: Callable[[Any, int], Any], like: Any) -> Any:
    with _cuda().stream(own):
        tensor = allocate(like, ordinal)
    if callers is not None:
        tensor.record_stream(callers)
    return tensor
