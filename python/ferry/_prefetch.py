"""prefetch."""

from collections.abc import Generator, Iterable, Iterator
from inspect import GEN_CLOSED, getgeneratorstate
from typing import Any

from ._errors import UsageError
from ._moving import Uploads
from ._places import Place


class Prefetched:
    """A loader's batches on a device."""

    def __init__(self, loader: Any, place: Place) -> None:
        self._loader = loader
        self._place = place
        self._pass = _uploads(loader, place)
        self._is_stepped = False  # next() has drawn from this pass, so a loop goes on with it

    def __len__(self) -> int:
        return len(self._loader)

    def __bool__(self) -> bool:
        # Python would ask for the length, which a generator lacks.
        return True

    def __iter__(self) -> Iterator[Any]:
        if not self._is_stepped or getgeneratorstate(self._pass) == GEN_CLOSED:
            self._pass = _uploads(self._loader, self._place)
        self._is_stepped = False
        return self._pass

    def __next__(self) -> Any:
        self._is_stepped = True
        return next(self._pass)


def _uploads(loader: Iterable[Any], place: Place) -> Generator[Any, None, None]:
    for batch in loader:
        uploaded = [Uploads(place, beside_work=True).move(batch)]
        # Neither is held while the loader makes the next, which can then take the same memory.
        del batch
        yield uploaded.pop()


def prefetch(batches: Iterable[Any], device: Any = None, *, stream: Any = None, queue: Any = None) -> Prefetched:
    """Yields what `to_device` gives for each batch, and uploads it while the device still works on the last one.

    A batch is drawn in the calling thread when the loop asks for it, and has arrived before the loop's body runs. So it
    is what the loader yielded, whatever the loader or the body then do with that memory. A DataLoader needs no
    `pin_memory`. The result has the loader's length, and each loop over it starts anew, unless `next` has begun a pass.
    """
    if not hasattr(batches, "__iter__") and not hasattr(batches, "__getitem__"):
        raise UsageError(f"a loader of batches is needed, and Ferry was given the type {type(batches).__name__}")
    return Prefetched(batches, Place(device, stream, queue))
