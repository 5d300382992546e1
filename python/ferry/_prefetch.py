"""prefetch."""

from collections.abc import Iterable, Iterator
from typing import Any

from . import _core
from ._moving import plan_upload
from ._places import Place

_END = object()


def prefetch(batches: Iterable[Any], device: Any = None, *, stream: Any = None, queue: Any = None) -> Iterator[Any]:
    """Yields what `to_device` gives for each batch, and uploads the next one while you compute with this one.

    The batches are drawn in the calling thread, one ahead, and each only after the last has left the host. So a loader
    may fill one array on the host again and again, but nothing that is passed through, such as an array that is on the
    device already. A DataLoader needs no `pin_memory`. Call this anew for each epoch.
    """
    return _uploads(iter(batches), Place(device, stream, queue))


class _Upload:
    """One batch on its way, or the error that stands in its place."""

    def __init__(self, batches: Iterator[Any], place: Place) -> None:
        self.result: Any = _END
        self._copies: list[_core.Pending] = []
        self._error: Exception | None = None
        try:
            batch = next(batches, _END)
            if batch is not _END:
                self.result, copies = plan_upload(batch, place)
                self._copies = copies.start()
        except Exception as error:
            # The batch before it is sound, and has not been handed out yet.
            self._error = error

    def wait(self) -> None:
        if self._error is not None:
            raise self._error
        for copy in self._copies:
            copy.wait()

    def take(self) -> Any:
        result, self.result = self.result, None
        self._copies = []
        return result


def _uploads(batches: Iterator[Any], place: Place) -> Iterator[Any]:
    arriving = _Upload(batches, place)
    while True:
        arriving.wait()
        if arriving.result is _END:
            return
        # Started before this batch's work is queued, the next copy runs beside that work.
        arrived, arriving = arriving, _Upload(batches, place)
        yield arrived.take()
