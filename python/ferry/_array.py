"""The package's own array."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _elements, _host_memory
from ._core import Batch, Layout, Region
from ._places import ANYWHERE, Place

DLPACK_CPU = 1
DLPACK_CUDA = 2
DLPACK_OPENCL = 4


class Array:
    """Memory with a shape and a dtype, for another library to take over without a copy.

    On CUDA, pass it to `torch.from_dlpack`, `cupy.from_dlpack` or `jax.dlpack.from_dlpack`. It does no
    arithmetic itself. `to_device` and `load_safetensors` make these, and `to_host` where NumPy lacks the dtype.
    """

    __module__ = "ferry"
    __slots__ = ("__weakref__", "_device", "_layout", "_memory", "_owner")

    def __init__(self, layout: Layout, device: _core.Device | None, may_wait: bool = True) -> None:
        self._layout = layout
        self._device = device
        self._owner: Any
        if device is None:
            self._owner = _host_memory.new_region(layout)
            self._memory: int = self._owner.memory
        else:
            # Some libraries refuse a null pointer, even for an empty array.
            self._owner = device.allocate(max(layout.nbytes, 1), may_wait)
            self._memory = self._owner.handle

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return self._layout.shape

    @property
    def strides(self) -> tuple[int, ...]:
        """The bytes from one element to the next, on each axis."""
        return self._layout.strides

    @property
    def dtype(self) -> np.dtype[Any] | str:
        """NumPy's dtype, or the name of one that NumPy lacks."""
        dtype = _elements.to_numpy(self._layout.element)
        return self._layout.element.name if dtype is None else dtype

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """The bytes of all elements."""
        return self._layout.nbytes

    @property
    def device(self) -> str:
        """An id, such as "cuda:0", or "cpu" for the host's own memory."""
        return "cpu" if self._device is None else self._device.id

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axis has no length")
        return self.shape[0]

    def __bool__(self) -> bool:
        raise TypeError("a ferry.Array has no truth value; ferry.to_host gives its elements")

    def __repr__(self) -> str:
        return f"ferry.Array(shape={self.shape}, dtype={self._layout.element.name}, device={self.device!r})"

    def __reduce__(self) -> str:
        raise TypeError("a ferry.Array can't be pickled or copied as an object; use ferry.to_host first")

    def __array__(self, dtype: object = None, copy: object = None) -> NDArray[Any]:
        if self._device is None:
            raise TypeError(f"NumPy has no dtype {self._layout.element.name}; use torch.from_dlpack, or ml_dtypes")
        raise TypeError(f"this array is on {self.device}; ferry.to_host gives a NumPy array")

    def __dlpack_device__(self) -> tuple[int, int]:
        if self._device is None:
            return DLPACK_CPU, 0
        if (ordinal := self._device.cuda_ordinal) is not None:
            return DLPACK_CUDA, ordinal
        return DLPACK_OPENCL, int(self._device.id.partition(":")[2])

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        # Ferry's copy has ended, so no stream needs to wait.
        code = self._layout.element.dlpack
        if code is None:
            raise BufferError(f"DLPack has no dtype {self._layout.element.name}")
        here = self.__dlpack_device__()
        moves = dl_device is not None and tuple(dl_device) != here
        if moves and (dl_device != (DLPACK_CPU, 0) or copy is False):
            raise BufferError(f"this array is on {self.device}, and can leave it only as a copy for the host")
        if moves or copy:
            return self._copied(None if moves else self._device).__dlpack__(max_version=max_version)

        if here[0] == DLPACK_OPENCL:
            # Without its context, no library could use the buffer, and PyTorch crashes on one.
            raise BufferError(f"this array is on {self.device}; use ferry.to_host, or queue= for PyOpenCL's arrays")
        if self._device is not None:
            self._owner.share()
        exported = _core.export_array(self._owner, self._memory, self.shape, self._layout.element_strides, code, here)
        return exported.__dlpack__(max_version=max_version)

    @property
    def __cuda_array_interface__(self) -> dict[str, object]:
        dtype = _elements.to_numpy(self._layout.element)
        if self._device is None or self._device.cuda_ordinal is None:
            raise AttributeError(f"an array on {self.device} has no __cuda_array_interface__")
        # It could name the other order of bytes, but PyTorch would not heed that.
        if dtype is None or np.dtype(dtype.str) != dtype or not dtype.isnative:
            raise AttributeError(f"__cuda_array_interface__ can't name {self._layout.element.name}; use DLPack")
        self._owner.share()
        return {
            "version": 3,
            "data": (self._memory if self.nbytes else 0, False),
            "shape": self.shape,
            "strides": None if self._layout.is_in_c_order else self.strides,
            "typestr": dtype.str,
            "stream": None,
        }

    def _copied(self, device: _core.Device | None) -> "Array":
        result = Array(self._layout, device)
        source = region_of(self, ANYWHERE)
        target = region_of(result, ANYWHERE)
        if source.queue is None:
            _host_memory.copy_bits(source, target)
        else:
            batch = Batch(ANYWHERE, True, False)
            batch.add(source, target)
            batch.run()
        return result


def region_of(array: Array, place: Place) -> Region:
    device = array._device
    if device is None:
        return Region(array._layout, array, array._memory)
    if array._owner.is_shared:
        device.synchronize()
    return Region(array._layout, array, array._memory, place.queue_on(device))
