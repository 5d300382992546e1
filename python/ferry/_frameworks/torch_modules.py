"""`torch.nn.Module`."""

import functools
import sys
from collections.abc import Callable
from typing import Any

from .._core import Batch
from .._places import ANYWHERE

MoveAll = Callable[[list[Any]], list[Any]]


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


def _has_own_rules(module: Any) -> bool:
    """Such a module may refuse to move, or keep a part where it is."""
    plain = sys.modules["torch"].nn.Module
    has_own_to = type(module).to is not plain.to or "to" in vars(module)
    return has_own_to or any(type(part)._apply is not plain._apply for part in module.modules())


def _answering_moves(device: Any, move_all: MoveAll) -> Any:
    """A context in which Ferry answers the call that `Module.to` makes for each tensor."""
    torch = sys.modules["torch"]
    base: Any = torch.overrides.TorchFunctionMode

    class Answering(base):  # type: ignore[misc]
        def __torch_function__(self, function: Any, types: Any, arguments: Any = (), named: Any = None) -> Any:
            is_move = function is torch.Tensor.to and len(arguments) == 4 and not named
            if is_move and arguments[1:] == (device, None, False):
                return move_all([arguments[0]])[0].to(device)
            return function(*arguments, **(named or {}))

    return Answering()


def move(module: Any, device: Any, move_all: MoveAll) -> Any:
    """In place, as `module.to(device)` does."""
    tensors = _tensors_of(module)
    with sys.modules["torch"].no_grad():
        may_go_together = not _has_own_rules(module) and all(map(Batch(ANYWHERE, False, False).read, tensors))
        results = move_all(tensors) if may_go_together else None
    if results is None:
        with _answering_moves(device, move_all):
            return module.to(device)

    moved = dict(zip(map(id, tensors), results, strict=True))

    def result_for(tensor: Any) -> Any:
        return moved.get(id(tensor), tensor).to(device)

    return module._apply(result_for)
