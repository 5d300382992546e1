"""`torch.nn.Module`."""

import functools
import sys
from collections.abc import Callable
from typing import Any

from .._core import Batch
from .._places import ANYWHERE


def is_module(value: Any) -> bool:
    return _is_module_type(value.__class__)


@functools.lru_cache(maxsize=256)
def _is_module_type(kind: type) -> bool:
    return issubclass(kind, getattr(sys.modules.get("torch.nn"), "Module", ()))


def _tensors_of(module: Any) -> list[Any]:
    tensors: list[Any] = []
    for part in module.modules():
        for parameter in part._parameters.values():
            if parameter is not None:
                tensors += parameter, parameter.grad
        tensors += part._buffers.values()
    return [tensor for tensor in tensors if tensor is not None]


def move(module: Any, device: Any, move_all: Callable[[list[Any]], list[Any]]) -> Any:
    """In place, as `module.to(device)` does."""
    torch = sys.modules["torch"]
    tensors = _tensors_of(module)
    with torch.no_grad():
        # A quantized or offloaded model has rules of its own on whether it may move.
        are_plain = all(map(Batch(ANYWHERE, False, False).read, tensors))
        results = move_all(tensors) if are_plain else None
    if results is None:
        return module.to(device)

    moved = dict(zip(map(id, tensors), results, strict=True))
    module._apply(lambda tensor: moved[id(tensor)] if id(tensor) in moved else tensor.to(device))
    has_own_rules = type(module).to is not torch.nn.Module.to or "to" in vars(module)
    return module.to(device) if has_own_rules else module
