"""PyTorch's tensors. The bindings read their memory."""

import functools
import sys
from typing import Any

import numpy as np

from .._core import Layout, Queue, Region, recycled_from, tensor_queue
from .._elements import Element
from .._errors import NoDevice, UsageError
from .._places import Place, cuda_device
from . import torch_storages


@functools.cache
def _torch() -> Any:
    return sys.modules["torch"]


@functools.cache
def device_of(ordinal: int | None) -> Any:
    """None is the host."""
    return _torch().device("cpu") if ordinal is None else _torch().device("cuda", ordinal)


def region_of(tensor: Any, place: Place) -> None:
    """It only marks a tensor among the readers."""


def require_plain(region: Region | None) -> Region:
    if region is None:
        raise UsageError(
            "this tensor is more than its memory, as one is that requires a gradient, is sparse or is a subclass; "
            "copy it to or from another tensor, or detach() it"
        )
    return region


def is_large(tensor: Any) -> bool:
    """Whether Ferry's gain repays steps of its own around PyTorch's."""
    is_plain = type(tensor) is _torch().Tensor or type(tensor) is _torch().nn.Parameter
    return bool(is_plain and tensor.numel() * tensor.itemsize >= 1 << 20)


def _dtype(element: Element) -> Any:
    dtype = getattr(_torch(), element.name, None)
    if not isinstance(dtype, _torch().dtype):
        raise UsageError(f"this version of PyTorch has no dtype {element.name}")
    return dtype


def current_queues() -> list[Queue]:
    """On each device that PyTorch has used."""
    if "torch" not in sys.modules or not _torch().cuda.is_initialized():
        return []
    if _device_count() == 1:
        return [tensor_queue(0)]
    return [tensor_queue(each) for each in range(_device_count()) if _torch()._C._cuda_hasPrimaryContext(each)]


@functools.cache
def _device_count() -> int:
    return int(_torch().cuda.device_count())


@functools.cache
def _require_cuda() -> None:
    if not _torch().cuda.is_available():
        cuda_device(0)  # says why, if it is the driver
        raise NoDevice("this PyTorch has no CUDA, so it can't hold a tensor on the GPU")
    _torch().cuda.init()


def ordinal_for(place: Place) -> int | None:
    """Of the CUDA device for new tensors. None for OpenCL, where there can be none."""
    ordinal = None if place.device is None else place.device.cuda_ordinal
    if place.device is not None and ordinal is None:
        return None
    _require_cuda()
    return _torch()._C._cuda_getDevice() if ordinal is None else ordinal


def of_number(number: complex) -> Any:
    """With all of its precision, as `copy_` takes it."""
    return _torch().from_numpy(np.array(number))


def new_tensor_like(like: Any, ordinal: int) -> Any:
    return _torch().empty_like(like, device=device_of(ordinal))


def new_tensor(layout: Layout, ordinal: int | None) -> Any:
    dtype = _dtype(layout.element)
    if ordinal is None and layout.nbytes >= recycled_from:
        return torch_storages.new_tensor(layout.shape, layout.element_strides, dtype, layout.nbytes)
    return _torch().empty_strided(layout.shape, layout.element_strides, dtype=dtype, device=device_of(ordinal))


def new_beside(other: Region, layout: Layout) -> Region:
    tensor = new_tensor(layout, None if other.queue is None else other.queue.device.cuda_ordinal)
    return Region(layout, tensor, tensor.data_ptr(), other.queue)


def assign(source: Region, target: Region) -> None:
    target.owner.copy_(source.owner)


def note_change(tensor: Any) -> None:
    """So that autograd notices, as after an operation in place."""
    _torch().autograd.graph.increment_version(tensor)
