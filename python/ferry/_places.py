"""Devices and queues, as users name them. Each is opened when first needed, and kept."""

import contextlib
import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from . import _core
from ._errors import NoDevice, UsageError
from ._records import Device

Result = TypeVar("Result")

_open_devices: dict[str, _core.Device] = {}


def open_devices() -> list[_core.Device]:
    return list(_open_devices.values())


def _kept(device: _core.Device) -> _core.Device:
    """One object for a device, however it was named."""
    return _open_devices.setdefault(device.id, device)


@functools.cache
def cuda_device(ordinal: int) -> _core.Device:
    if not 0 <= ordinal < 2**31:
        raise NoDevice(f"there is no CUDA device {ordinal}")
    return _kept(_core.open_cuda(ordinal))


@functools.cache
def _device_matching(selector: str) -> _core.Device:
    return _kept(_core.open_device(selector))


def default_device() -> _core.Device:
    """The best, or where that is CUDA's, the calling thread's current one."""
    best = _device_matching("")
    return best if best.cuda_ordinal is None else cuda_device(_core.current_cuda_ordinal())


def device_named(which: Any) -> _core.Device:
    if hasattr(which, "__int__"):
        return cuda_device(int(which))
    if is_instance(which, "pyopencl", "Device"):
        raise UsageError("for a device of PyOpenCL's, give a pyopencl.CommandQueue on it as queue=")
    device = _device_spelled(which.id if isinstance(which, Device) else str(which))
    return device or cuda_device(_core.current_cuda_ordinal())


@functools.cache
def _device_spelled(name: str) -> _core.Device | None:
    """None for CUDA's current one."""
    name = name.strip()
    if name.lower().partition(":")[0] == "cpu":
        raise UsageError(f"the device '{name}' is the host: use ferry.to_host, or 'best-cpu' for OpenCL's CPU device")
    return None if name.lower() == "cuda" else _device_matching(name)


@functools.cache
def own_queue(device: _core.Device) -> _core.Queue:
    return device.new_queue()


@functools.lru_cache(maxsize=256)
def cuda_queue(ordinal: int, stream: int) -> _core.Queue:
    return cuda_device(ordinal).adopt(stream)


@functools.lru_cache(maxsize=8)
def _opencl_home(context: Any, device: Any) -> list[_core.Device]:
    """Room for the device in a user's context. Few are kept, since each holds threads and staging memory."""
    return []


def opencl_queue(queue: Any) -> _core.Queue:
    home = _opencl_home(queue.context, queue.device)
    if not home:
        home.append(_core.open_opencl(queue.int_ptr))
    return home[0].adopt(queue.int_ptr)


def is_instance(value: object, module: str, name: str) -> bool:
    """Without importing a library that the program doesn't use."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _stream_handle(stream: Any) -> int:
    if isinstance(stream, int) and not isinstance(stream, bool) and 0 <= stream < 2**64:
        return stream
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    if is_instance(stream, "torch.cuda", "Stream"):
        return int(stream.cuda_stream)
    if _is_cupy_stream(stream):
        return int(stream.ptr)
    raise UsageError(f"stream= takes a CUDA stream or its handle, not {stream!r}; an OpenCL queue goes in queue=")


def _is_cupy_stream(stream: object) -> bool:
    return is_instance(stream, "cupy.cuda", "Stream") or is_instance(stream, "cupy.cuda", "ExternalStream")


def _stream_ordinal(stream: Any) -> int | None:
    if is_instance(stream, "torch.cuda", "Stream"):
        return int(stream.device_index)
    if _is_cupy_stream(stream) and stream.device_id >= 0:
        return int(stream.device_id)
    return None


class Place:
    """What a call's `device`, `stream` and `queue` say."""

    __slots__ = ("callers_stream", "device", "pyopencl_queue", "queue", "stream")

    def __init__(self, device: object = None, stream: Any = None, queue: Any = None) -> None:
        self.stream = stream
        self.callers_stream: Any = None  # PyTorch's current one, where `within` has replaced it
        self.pyopencl_queue = queue
        self.device: _core.Device | None = None
        self.queue: _core.Queue | None = None
        if queue is not None:
            self._take_queue(device, stream, queue)
            return
        if device is not None:
            self.device = device_named(device)
        if stream is not None:
            self._take_stream(stream)

    def _take_queue(self, device: object, stream: object, queue: Any) -> None:
        if not is_instance(queue, "pyopencl", "CommandQueue"):
            raise UsageError(f"queue= takes a pyopencl.CommandQueue, not {queue!r}; a CUDA stream goes in stream=")
        if device is not None or stream is not None:
            raise UsageError("a queue says which device to use, and how to order the copy; give it alone")
        self.queue = opencl_queue(queue)
        self.device = self.queue.device

    def _take_stream(self, stream: Any) -> None:
        handle = _stream_handle(stream)
        its_own = _stream_ordinal(stream)
        if self.device is None:
            self.device = cuda_device(_core.current_cuda_ordinal() if its_own is None else its_own)
        ordinal = self.device.cuda_ordinal
        if ordinal is None or its_own not in (None, ordinal):
            raise UsageError(f"the stream doesn't belong to {self.device.id}")
        self.queue = cuda_queue(ordinal, handle)

    def queue_on(self, device: _core.Device) -> _core.Queue:
        """For memory whose library has no current stream."""
        if self.queue is not None and self.queue.device is device:
            return self.queue
        return own_queue(device)

    def within(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """Meanwhile, a library's own stream is that library's current one."""
        if self.stream is None:
            return work(*arguments)
        context = contextlib.nullcontext()
        if is_instance(self.stream, "torch.cuda", "Stream"):
            cuda = sys.modules["torch"].cuda
            self.callers_stream = cuda.current_stream(self.stream.device)
            context = cuda.stream(self.stream)
        elif _is_cupy_stream(self.stream):
            context = self.stream
        with context:
            return work(*arguments)


ANYWHERE = Place()
