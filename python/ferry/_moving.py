"""to_device, to_host and copy."""

from typing import Any

from . import _array, _core
from ._batch import Batch
from ._errors import UsageError
from ._frameworks import RegionOf, numpy, pyopencl, reader_for, torch
from ._frameworks.torch_streams import NewTensors
from ._overlaps import Pair, without_overlaps
from ._places import ANYWHERE, Place, default_device, open_devices
from ._regions import Layout, Region
from ._trees import map_arrays, pair_arrays


def to_device(arrays: Any, device: Any = None, *, stream: Any = None, queue: Any = None) -> Any:
    """Copies an array to a device, or all the arrays in nested lists, tuples, dicts and dataclasses as one copy.

    It takes NumPy's, PyTorch's, CuPy's, JAX's and PyOpenCL's arrays, and any with DLPack or the buffer protocol. A
    tensor comes back as a tensor, and any other as a `ferry.Array`, or with `queue` as PyOpenCL's array. One that is on
    the device already comes back itself.

    The copy follows the work on the current stream. When the call returns, the data has arrived.

    Args:
        arrays: what to copy. Other things in the containers, such as labels, are passed through.
        device: an id ("cuda:1"), a CUDA ordinal, part of a name, or a framework's device. By default it is the current
            CUDA device, or else the best that there is.
        stream: a CUDA stream or its handle, to follow instead of the current one.
        queue: a `pyopencl.CommandQueue`, which gives both the device and the order.
    """
    place = _place(device, stream, queue)
    if stream is None and reader_for(arrays) is torch.region_of:
        if (result := torch.upload_alone(arrays, place)) is not None:
            return result
    return upload_all(arrays, place)


def to_host(arrays: Any, *, stream: Any = None, queue: Any = None) -> Any:
    """Copies arrays to the host, as `to_device` copies them from it.

    A tensor comes back as a tensor, and any other as a NumPy array, or as a `ferry.Array` where NumPy lacks the dtype.
    One that is on the host already comes back itself.
    """
    place = _place(None, stream, queue)
    if stream is None and reader_for(arrays) is torch.region_of:
        if (result := torch.download_alone(arrays)) is not None:
            return result
    batch = Batch(place, targets_are_new=True)

    def download(array: Any, region_of: RegionOf) -> object:
        is_tensor = region_of is torch.region_of
        if is_tensor and torch.peculiarity(array):
            batch.wait_for_given_queue()
            return array.cpu()
        source = torch.plain_region_of(array) if is_tensor else region_of(array, place)
        if source.queue is None:
            return array
        source = batch.dense(source)
        result, target = torch.new_on_host_like(source) if is_tensor else numpy.new_on_host_like(source.layout)
        batch.add(source, target)
        return result

    with place.made_current():
        result = map_arrays(arrays, download)
    batch.run()
    return result


def copy(source: Any, target: Any, *, stream: Any = None, queue: Any = None) -> None:
    """Copies into arrays that exist, on the host or a device, as `to_device` does into new ones.

    The two have one shape and dtype, or are containers of such pairs. A target must be writable, have no gaps
    between its elements, and not overlap a source. All pairs are checked before any is copied.
    """
    place = _place(None, stream, queue)
    batch = Batch(place, targets_are_new=False)
    pairs = []
    tensors = []
    with place.made_current():
        for one_source, one_target, path in pair_arrays(source, target):
            origin = _region(one_source, place, f"source{path}")
            destination = _region(one_target, place, f"target{path}")
            _check_pair(origin, destination, path)
            pairs.append(Pair(origin, destination, path))
            if reader_for(one_target) is torch.region_of:
                tensors.append(one_target)
        for pair in without_overlaps(pairs):
            batch.add(pair.source, pair.target)
    for tensor in tensors:
        torch.note_change(tensor)
    batch.run()


def trim() -> int:
    """Frees the memory that Ferry has kept from results that are gone, and returns how many bytes that was.

    On the host and on each device, it keeps up to a sixteenth of the memory, and at most 4 GiB.
    """
    return _core.trim_host() + sum(device.trim() for device in open_devices())


def _place(device: object, stream: object, queue: object) -> Place:
    if device is None and stream is None and queue is None:
        return ANYWHERE
    return Place(device, stream, queue)


def _region(array: Any, place: Place, name: str) -> Region:
    region_of = reader_for(array)
    if region_of is None:
        raise UsageError(f"{name} is a {type(array).__name__}, where an array is needed")
    return region_of(array, place)


def _check_pair(source: Region, target: Region, path: str) -> None:
    given, wanted = source.layout, target.layout
    if not target.writable:
        raise UsageError(f"target{path} is read-only")
    if given.shape != wanted.shape:
        raise UsageError(f"source{path} has the shape {given.shape}, and target{path} has {wanted.shape}")
    if given.element != wanted.element:
        raise UsageError(f"source{path} has the dtype {given.element.name}, and target{path} has {wanted.element.name}")
    if not wanted.is_dense():
        raise UsageError(f"target{path} is strided (strides {wanted.steps()}); copy into a contiguous array")


def new_on_device(layout: Layout, place: Place, may_wait: bool = True) -> tuple[object, Region]:
    """For what doesn't become a tensor."""
    if place.pyopencl_queue is not None:
        return pyopencl.new_like(layout, place)
    array = _array.Array(layout, place.device or default_device(), may_wait)
    return array, _array.region_of(array, place)


def _is_there(source: Region, region_of: RegionOf, place: Place) -> bool:
    if source.queue is None:
        return False
    if place.pyopencl_queue is not None:
        return region_of is pyopencl.region_of
    return place.device is None or place.device is source.queue.device


def upload_all(arrays: Any, place: Place, beside_work: bool = False) -> Any:
    """With `beside_work`, the results get memory that no queued work uses, so that the copy needn't wait for any."""
    batch = Batch(place, targets_are_new=True)
    tensors = NewTensors(place, beside_work)
    devices_to_settle = set()

    def upload_tensor(tensor: Any, ordinal: int) -> object:
        if tensor.is_cuda and (place.device is None or tensor.get_device() == ordinal):
            return tensor
        if torch.peculiarity(tensor):
            batch.wait_for_given_queue()
            return tensors.move_by_pytorch(tensor, ordinal)
        source = batch.dense(torch.plain_region_of(tensor))
        result, target = tensors.make(torch.new_on_device_like, source, ordinal)
        batch.add(source, target)
        return result

    def upload(array: Any, region_of: RegionOf) -> object:
        if region_of is torch.region_of and (ordinal := torch.ordinal_for(place)) is not None:
            return upload_tensor(array, ordinal)
        source = region_of(array, place)
        if _is_there(source, region_of, place):
            return array
        source = batch.dense(source)
        result, target = new_on_device(source.layout, place, may_wait=not beside_work)
        if beside_work and target.queue is not None:
            devices_to_settle.add(target.queue.device)
        batch.add(source, target)
        return result

    with place.made_current():
        result = map_arrays(arrays, upload, copies_labels=beside_work)
    batch.run()
    tensors.keep_pace()
    for device in devices_to_settle:
        device.settle()
    return result
