"""prefetch."""

from collections.abc import Iterable, Iterator
from typing import Any

from ._moving import upload_all
from ._places import Place


class Prefetched:
    """A loader's batches on a device."""

    def __init__(self, loader: Any, place: Place) -> None:
        self._loader = loader
        self._place = place
        self._begun_by_next: Iterator[Any] | None = None

    def __len__(self) -> int:
        return len(self._loader)

    def __bool__(self) -> bool:
        # Python would ask for the length, which a generator lacks.
        return True

    def __iter__(self) -> Iterator[Any]:
        begun, self._begun_by_next = self._begun_by_next, None
        return begun or _uploads(self._loader, self._place)

    def __next__(self) -> Any:
        self._begun_by_next = iter(self)
        return next(self._begun_by_next)


def _uploads(loader: Iterable[Any], place: Place) -> Iterator[Any]:
    return (upload_all(batch, place, beside_work=True) for batch in loader)


def prefetch(batches: Iterable[Any], device: Any = None, *, stream: Any = None, queue: Any = None) -> Prefetched:
    """Yields what `to_device` gives for each batch, and uploads it while the device still works on the last one.

    A batch is drawn in the calling thread when the loop asks for it, and has arrived before the loop's body runs. So it
    is what the loader yielded, whatever the loader or the body then do with that memory. A DataLoader needs no
    `pin_memory`. The result has the loader's length, and each loop over it is a new loop over the loader.
    """
    return Prefetched(batches, Place(device, stream, queue))
