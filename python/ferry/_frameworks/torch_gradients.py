"""Tensors that require a gradient, such as parameters."""

import functools
import sys
from collections.abc import Callable
from typing import Any

# Below this, PyTorch's own call takes less time than the note for autograd.
MOVED_FROM = 1 << 20


@functools.cache
def _function() -> Any:
    base: Any = sys.modules["torch"].autograd.Function

    class Moved(base):  # type: ignore[misc]
        @staticmethod
        def forward(context: Any, source: Any, result: Callable[[], Any]) -> Any:
            context.device = source.device
            return result()

        @staticmethod
        def backward(context: Any, gradient: Any) -> tuple[Any, None]:
            return gradient.to(context.device), None

    return Moved


def is_worth_tracking(tensor: Any) -> bool:
    torch = sys.modules["torch"]
    if not tensor.requires_grad or type(tensor) not in (torch.Tensor, torch.nn.Parameter):
        return False
    is_ordinary = tensor.layout is torch.strided and not torch._C._are_functorch_transforms_active()
    return is_ordinary and torch.is_grad_enabled() and tensor.nbytes >= MOVED_FROM


def track(source: Any, result: Any) -> Any:
    """Gives `result`, through which gradients then reach `source`, as they do through `.to()`."""
    return _function().apply(source, lambda: result)
