"""The memory of large tensors on the host. Getting new pages takes half as long again as a copy into them.

A tensor can be resized only in memory from PyTorch's own allocator. So this keeps a hold on the newest storages, and
uses one again once nothing else has it. Each step is one operation on a container, so threads need no lock.
"""

import collections
import contextlib
import itertools
import sys
from collections.abc import Sequence
from typing import Any

from .. import _core

# By size, with the size that was last asked for at the end.
_kept: collections.OrderedDict[int, collections.deque[list[Any]]] = collections.OrderedDict()
# Of a size's storages, the oldest are the likeliest to be free.
MOST_TRIES = 8
_new_ones = itertools.count()


def new_tensor(shape: Sequence[int], strides: Sequence[int], dtype: Any, size: int) -> Any:
    torch = sys.modules["torch"]
    alike = _kept.pop(size, None) or collections.deque()
    _kept[size] = alike
    box = _take_free(alike, size)
    is_new = box is None
    if box is None:
        box = [torch.empty(size, dtype=torch.uint8, device="cpu").untyped_storage()]
        _core.want_huge_pages(box[0].data_ptr(), size)
    tensor = torch.empty(0, dtype=dtype, device="cpu").set_(box[0], 0, shape, strides)
    if size <= _core.most_kept_on_host():
        alike.append(box)
    if is_new:
        _drop_spoiled()
        _keep_at_most(_core.most_kept_on_host())
    return tensor


def new_tensor_like(like: Any) -> Any:
    """With the strides that `.cpu()` gives."""
    strides = sys.modules["torch"].empty_like(like, device="meta").stride()
    return new_tensor(like.shape, strides, like.dtype, like.nbytes)


def _is_free(box: list[Any]) -> bool:
    """A storage is in a list of one, so that no variable adds to the count of its references."""
    # The list has one, and the call another.
    return sys.getrefcount(box[0]) <= 2 and sys.modules["torch"]._C._storage_Use_Count(box[0]._cdata) == 1


def _is_spoiled(box: list[Any], size: int) -> bool:
    """Its user may have resized it, shared it with another process, or fixed its size by .numpy()."""
    return bool(box[0].nbytes() != size or box[0].is_shared() or not box[0].resizable())


def _drop_spoiled() -> None:
    """One that is shared holds a file open. Where many are kept, this looks at them less often."""
    sizes = list(_kept.items())
    if next(_new_ones) % (1 + sum(len(alike) for _, alike in sizes) // 16) != 0:
        return
    for size, alike in sizes:
        with contextlib.suppress(IndexError):
            for _ in range(len(alike)):
                box = alike.popleft()
                if not _is_spoiled(box, size):
                    alike.append(box)


def _take_free(alike: collections.deque[list[Any]], size: int) -> list[Any] | None:
    for _ in range(min(len(alike), MOST_TRIES)):
        try:
            box = alike.popleft()
        except IndexError:
            break
        is_free = _is_free(box)
        if _is_spoiled(box, size):
            continue
        if is_free:
            return box
        alike.append(box)
    return None


def _keep_at_most(limit: int) -> int:
    """Lets go of the oldest. Returns the bytes that this frees."""
    freed = 0
    sizes = list(_kept.items())
    surplus = sum(size * len(alike) for size, alike in sizes) - limit
    for size, alike in sizes:
        with contextlib.suppress(IndexError):
            while surplus > 0:
                freed += size * _is_free(alike.popleft())
                surplus -= size
        if not alike:
            _kept.pop(size, None)
    return freed


def trim() -> int:
    return _keep_at_most(0)
