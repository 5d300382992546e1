"""The copies of one call, which go to the device together."""

from . import _core
from ._errors import UsageError
from ._places import Place, cuda_ordinal
from ._regions import Layout, Region, Strides, copy_on_host, new_on_host


def _can_reach(queue: _core.Queue, other: _core.Queue) -> bool:
    """Within OpenCL, the queue itself refuses another context's memory."""
    return (cuda_ordinal(queue.device) is None) == (cuda_ordinal(other.device) is None)


def _wait_for_library(region: Region) -> None:
    if region.wait_for_library is not None:
        region.wait_for_library(region.owner)


class Batch:
    __slots__ = ("_earlier", "_given", "_on_host", "_pairs", "_regions")

    def __init__(self, place: Place) -> None:
        # By device and handle, since several objects may wrap one queue.
        self._pairs: dict[tuple[_core.Device, int], tuple[_core.Queue, list[tuple[_core.View, _core.View]]]] = {}
        self._on_host: list[tuple[Region, Region]] = []
        self._regions: list[Region] = []
        self._given = place.queue
        self._earlier = [] if place.queue is None else [place.queue]

    def wait_for_given_queue(self) -> None:
        """Before anything but this batch reads a source."""
        if self._given is not None:
            self._given.wait()

    def dense(self, source: Region) -> Region:
        """The source itself if it is dense, or else a copy that is."""
        return source if source.layout.is_dense() else self._in_order(source, None)

    def add(self, source: Region, target: Region) -> None:
        """They have one shape and dtype, and the target is dense."""
        if source.layout.nbytes == 0:
            return
        queue = target.queue or source.queue
        if queue is None:
            _wait_for_library(source)
            _wait_for_library(target)
            self._on_host.append((source, target))
            return
        if source.queue is not None and source.queue is not queue:
            if not _can_reach(queue, source.queue):
                raise UsageError(f"{source.queue.device.id} and {queue.device.id} exchange data only through the host")
            self._earlier.append(source.queue)
        source = self._in_order(source, target.layout.strides)
        self._regions += source, target
        _, pairs = self._pairs.setdefault((queue.device, queue.handle), (queue, []))
        pairs.append((source.view(), target.view()))

    def run(self) -> None:
        """Blocks until the data has arrived."""
        self._wait_for_other_queues()
        for queue, pairs in self._pairs.values():
            queue.copy(pairs)
        for source, target in self._on_host:
            copy_on_host(source, target)

    def start(self) -> list[_core.Pending]:
        """For copies to a device."""
        self._wait_for_other_queues()
        return [queue.start(pairs, self._regions) for queue, pairs in self._pairs.values()]

    def _wait_for_other_queues(self) -> None:
        for queue in self._earlier:
            if list(self._pairs) != [(queue.device, queue.handle)]:
                queue.wait()

    def _in_order(self, source: Region, strides: Strides) -> Region:
        layout = source.layout
        if layout.is_ordered_as(strides):
            return source
        self.wait_for_given_queue()
        _wait_for_library(source)
        if strides is None and source.make_contiguous is not None:
            return source.make_contiguous(source.owner)
        if source.queue is not None:
            wanted = "contiguous" if strides is None else f"laid out as its target is, with the strides {strides}"
            raise UsageError(
                f"the source on {source.queue.device.id} is strided (strides {layout.steps()}); it must be {wanted}"
            )
        ordered = new_on_host(Layout(layout.shape, layout.element, strides))
        copy_on_host(source, ordered)
        return ordered
