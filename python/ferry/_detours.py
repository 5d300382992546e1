"""The pairs of a `copy` on which their libraries have work to do: closing gaps on a device, or changing the dtype."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from . import _elements, _host_memory
from ._core import Batch, Layout, Region, are_apart, tensor_queue
from ._elements import Element
from ._errors import UsageError
from ._frameworks import cupy, numpy, reader_for, torch
from ._places import ANYWHERE, is_instance

# What is left to do once the batch has run.
Step = Callable[[], object]


class Library(Protocol):
    def new_beside(self, other: Region, layout: Layout) -> Region:
        """A new array where the other one is."""

    def assign(self, source: Region, target: Region) -> None:
        """Between two arrays in one place, with any strides and dtypes."""


def _library_of(region: Region) -> Library | None:
    if region.is_tensor:
        return torch
    if region.queue is None:
        return numpy
    return cupy if is_instance(region.owner, "cupy", "ndarray") else None


def are_tensors(source: Any, target: Any) -> bool:
    return reader_for(source) is torch.region_of and reader_for(target) is torch.region_of


def plan_for_tensors(
    batch: Batch, source: Any, target: Any, origin: Region | None, destination: Region | None, path: str
) -> Step:
    """With the result of `target.copy_(source)`."""
    if origin is None or destination is None:
        return _by_pytorch(source, target)
    _check_target(destination, path)
    if source.shape != target.shape:
        try:
            source = source.expand_as(target)
        except RuntimeError:
            raise _shapes_differ(origin, destination, path) from None
        origin = torch.require_plain(batch.read(source))

    return _nothing if batch.add_for_pytorch(origin, destination) else _in_steps(batch, origin, destination)


def _nothing() -> None:
    pass


def _by_pytorch(source: Any, target: Any) -> Step:
    def step() -> None:
        target.copy_(source)
        if target.is_cuda:
            tensor_queue(target.get_device()).finish()

    return step


def plan(batch: Batch, source: Region, target: Region, path: str) -> Step:
    """Where one end, at most, is a tensor."""
    _check_target(target, path)
    if source.layout.shape != target.layout.shape:
        raise _shapes_differ(source, target, path)
    given, wanted = source.layout.element, target.layout.element
    converter = source if source.queue is None else target
    if given != wanted and (not _keeps_values(given, wanted) or _library_of(converter) is None):
        raise UsageError(f"source{path} has the dtype {given.name}, and target{path} has {wanted.name}")

    has_no_helper = _library_of(source) is None or _library_of(target) is None
    if has_no_helper and not are_apart([source], [target]):
        source = _fetched(batch, source)
    if source.queue is not None or target.queue is not None:
        return _in_steps(batch, source, target)
    batch.follow(source)
    batch.follow(target)
    if target.is_tensor:
        torch.note_change(target.owner)
    return lambda: numpy.assign(source, target)


def _fetched(batch: Batch, source: Region) -> Region:
    """A copy on the host, made now, since a device may write the target before it has read all of the source."""
    batch.wait_for(None)
    fetched = _host_memory.new_region(source.layout.dense())
    first = Batch(ANYWHERE, True, False)
    first.add(source, fetched)
    first.run()
    return fetched


def _check_target(target: Region, path: str) -> None:
    if not target.writable:
        raise UsageError(f"target{path} is read-only")
    if target.layout.repeats:
        raise UsageError(f"target{path} is broadcast, so that several of its elements are one")


def _shapes_differ(source: Region, target: Region, path: str) -> UsageError:
    return UsageError(f"source{path} has the shape {source.layout.shape}, and target{path} has {target.layout.shape}")


def _keeps_values(given: Element, wanted: Element) -> bool:
    """Apart from a float's rounding."""
    if all(element.name.startswith(("float", "bfloat")) for element in (given, wanted)):
        return True
    are_numbers = given.numpy is None and wanted.numpy is None
    if not are_numbers:
        return False
    source, target = _elements.require_numpy(given), _elements.require_numpy(wanted)
    # NumPy calls these safe, though a float has at most 53 bits for an integer, and e8m0 has no zero.
    if wanted.name.startswith("float8"):
        return given.name == "bool" and wanted.name != "float8_e8m0fnu"
    if source.kind in "iu" and source.itemsize == 8 and target.kind in "fc":
        return False
    return np.can_cast(source, target)


def _layout_to_send(source: Region, target: Region) -> Layout:
    """The dtype changes on the host, as in PyTorch, and the order on the device."""
    remote, other = (target, source) if source.queue is None else (source, target)
    element = remote.layout.element
    can_reorder = other.layout.is_dense and _library_of(remote) is not None
    return _with_element((other if can_reorder else remote).layout.dense(), element)


def _with_element(layout: Layout, element: Element) -> Layout:
    if layout.element == element:
        return layout
    return Layout(layout.shape, element, [stride * element.size for stride in layout.element_strides])


def _helper_for(end: Region, sent: Layout) -> Library | None:
    """None where that end can be copied as it is. Transfer's threads take any strides on the host."""
    is_ready = end.layout.element == sent.element if end.queue is None else end.layout == sent
    return None if is_ready else _library_of(end)


def dense_source(batch: Batch, source: Region) -> Region:
    """Of an array on a device: itself, or where it has gaps, its library's copy."""
    return _prepared(batch, source, source.layout.dense())


def _prepared(batch: Batch, source: Region, sent: Layout) -> Region:
    library = _helper_for(source, sent)
    if library is None:
        return source
    batch.wait_for(source)
    ready = library.new_beside(source, sent)
    library.assign(source, ready)
    return ready


def _in_steps(batch: Batch, source: Region, target: Region) -> Step:
    sent = _layout_to_send(source, target)
    source = _prepared(batch, source, sent)
    library = _helper_for(target, sent)
    if library is None:
        batch.add(source, target)
        if target.is_tensor:
            torch.note_change(target.owner)
        return _nothing

    arrival = library.new_beside(target, sent)
    batch.add(source, arrival)
    batch.follow(target)

    def step() -> None:
        library.assign(arrival, target)
        if target.queue is not None:
            target.queue.finish()

    return step
