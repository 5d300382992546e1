"""to_device and to_host."""

from collections.abc import Callable
from typing import Any

from . import _array, _core
from ._core import Batch, Layout, Region
from ._detours import dense_source
from ._errors import UsageError
from ._frameworks import RegionOf, cupy, numpy, pyopencl, torch, torch_gradients, torch_modules, torch_storages
from ._frameworks.torch_streams import NewTensors
from ._places import ANYWHERE, Place, default_device, open_devices
from ._trees import Convert, map_arrays


def to_device(arrays: Any, device: Any = None, *, stream: Any = None, queue: Any = None) -> Any:
    """Copies an array to a device, or all the arrays in nested lists, tuples, dicts and dataclasses as one copy.

    It takes NumPy's, PyTorch's, CuPy's, JAX's, numba's and PyOpenCL's arrays, and any with DLPack or the buffer
    protocol. A tensor comes back as a tensor, and any other as a `ferry.Array`, or with `queue` as PyOpenCL's array.
    One that is on the device already comes back itself. Arrays that are the same memory, as tied weights are, give one
    result. A `torch.nn.Module` moves in place.

    The copy follows the work on the current stream. When the call returns, the data has arrived.

    Args:
        arrays: what to copy. Other things in the containers, such as labels, are passed through.
        device: an id ("cuda:1"), a CUDA ordinal, part of a name, or a framework's device. By default it is the current
            CUDA device, or else the best that there is.
        stream: a CUDA stream or its handle, to follow instead of the current one.
        queue: a `pyopencl.CommandQueue`, which gives both the device and the order.
    """
    place = ANYWHERE if device is None and stream is None and queue is None else Place(device, stream, queue)
    if stream is None and (result := _core.upload_alone(arrays, place)) is not None:
        return result
    return Uploads(place).move(arrays)


def to_host(arrays: Any, *, stream: Any = None, queue: Any = None) -> Any:
    """Copies arrays to the host, as `to_device` copies them from it.

    A tensor comes back as a tensor, and any other as a NumPy array, or as a `ferry.Array` where NumPy lacks the dtype.
    One that is on the host already comes back itself.
    """
    place = ANYWHERE if stream is None and queue is None else Place(None, stream, queue)
    if place is ANYWHERE and (result := _core.download_alone(arrays)) is not None:
        return result
    if place is ANYWHERE and cupy.is_small(arrays):
        return cupy.download_alone(arrays)
    return Downloads(place).move(arrays)


def trim() -> int:
    """Frees the memory that Ferry has kept from results that are gone, and returns how many bytes that was.

    On the host and on each device, it keeps up to a sixteenth of the memory, and at most 4 GiB.
    """
    return _core.trim_host() + torch_storages.trim() + sum(device.trim() for device in open_devices())


def new_on_device(layout: Layout, place: Place, device: _core.Device, may_wait: bool = True) -> tuple[object, Region]:
    """For what doesn't become a tensor."""
    if place.pyopencl_queue is not None:
        return pyopencl.new_like(layout, place)
    array = _array.Array(layout, device, may_wait)
    return array, _array.region_of(array, place)


def _move_in_steps(batch: Batch, tensor: Any, move: Callable[[Any], Any]) -> Any:
    """For a tensor that `move` has turned down as it is. None where PyTorch is to move it."""
    batch.wait_for(None)
    if not torch.is_large(tensor):
        return None
    tracks = torch_gradients.can_track(tensor)
    plain = tensor.detach() if tracks else tensor
    region = batch.read(plain)
    if region is None or (region.queue is None and not tracks):
        return None
    # PyTorch closes the gaps on a device, and keeps the order of the axes.
    result = move(plain if region.queue is None or region.layout.is_dense else plain.clone())
    # Tied to another, the result may have been handed out already.
    return torch_gradients.track(tensor, result.detach()) if tracks and result is not None else result


def _map_beside_modules(
    place: Place, arrays: Any, convert: Convert, copies_labels: bool = False
) -> tuple[Any, list[Any]]:
    """Also gives the modules. They must move after the arrays, which may be their parameters."""
    if torch_modules.is_module(arrays):
        return arrays, [arrays]
    others: list[Any] = []
    result = place.within(map_arrays, arrays, convert, copies_labels, others)
    return result, list(filter(torch_modules.is_module, others))


class Downloads:
    """Those of one call."""

    __slots__ = ("_batch", "_place")

    def __init__(self, place: Place) -> None:
        self._place = place
        self._batch = Batch(place, True, True)

    def move(self, arrays: Any) -> Any:
        result, modules = _map_beside_modules(self._place, arrays, self._add)
        self._batch.run()
        for module in modules:
            torch_modules.move(module, torch.device_of(None), lambda tensors: Downloads(self._place).move(tensors))
        return result

    def _add(self, array: Any, region_of: RegionOf) -> object:
        if region_of is torch.region_of:
            result = self._batch.download_tensor(array)
            if result is None:
                result = _move_in_steps(self._batch, array, self._batch.download_tensor)
            return array.cpu() if result is None else result

        source = torch.require_plain(region_of(array, self._place))
        if source.queue is None:
            return array
        return self._batch.move(dense_source(self._batch, source), numpy.new_on_host)


class Uploads:
    """Those of one call.

    With `beside_work`, the results get memory that no queued work uses, so that the copy needn't wait for any. They are
    a loader's batch then, whose parts may be changed apart, so none is tied to another.
    """

    __slots__ = ("_batch", "_beside_work", "_device", "_place", "_tensors")

    def __init__(self, place: Place, beside_work: bool = False) -> None:
        self._place = place
        self._beside_work = beside_work
        self._batch = Batch(place, True, not beside_work)
        # Each is set by the first array that needs it.
        self._tensors: NewTensors | None = None
        self._device: _core.Device | None = None

    def move(self, arrays: Any) -> Any:
        result, modules = _map_beside_modules(self._place, arrays, self._add, self._beside_work)
        self._batch.run()
        for module in modules:
            self._move_module(module)
        if self._beside_work and self._tensors is not None:
            self._tensors.keep_pace()
        if self._beside_work and self._device is not None:
            self._device.settle()
        return result

    def _move_module(self, module: Any) -> None:
        ordinal = torch.ordinal_for(self._place)
        if ordinal is None:
            raise UsageError("PyTorch has no tensors on an OpenCL device, so a module can't move there")
        torch_modules.move(module, torch.device_of(ordinal), lambda tensors: Uploads(self._place).move(tensors))

    def _add(self, array: Any, region_of: RegionOf) -> object:
        if region_of is torch.region_of:
            if self._tensors is None and (ordinal := torch.ordinal_for(self._place)) is not None:
                self._tensors = NewTensors(self._place, ordinal, self._beside_work)
            if self._tensors is not None:
                return self._add_tensor(array, self._tensors)

        source = torch.require_plain(self._batch.read(array))
        if source.queue is not None:
            if self._is_at_place(source.queue, region_of):
                return array
            source = dense_source(self._batch, source)
        return self._batch.move(source, self._new_array)

    def _add_tensor(self, tensor: Any, tensors: NewTensors) -> object:
        if tensor.is_cuda and (self._place.device is None or tensor.get_device() == tensors.ordinal):
            return tensor
        upload, queue, allocate = self._batch.upload_tensor, tensors.queue, tensors.allocate
        result = upload(tensor, queue, allocate)
        if result is None:
            result = _move_in_steps(self._batch, tensor, lambda plain: upload(plain, queue, allocate))
        return tensors.move_by_pytorch(tensor) if result is None else result

    def _is_at_place(self, queue: _core.Queue, region_of: RegionOf) -> bool:
        if self._place.pyopencl_queue is not None:
            return region_of is pyopencl.region_of
        return self._place.device is None or self._place.device is queue.device

    def _new_array(self, layout: Layout) -> tuple[object, Region]:
        self._device = self._device or self._place.device or default_device()
        return new_on_device(layout, self._place, self._device, not self._beside_work)
