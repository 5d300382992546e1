"""Tensors that require a gradient, such as parameters."""

import functools
import sys
from collections.abc import Callable
from typing import Any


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


def can_track(tensor: Any) -> bool:
    torch = sys.modules["torch"]
    return bool(tensor.requires_grad and torch.is_grad_enabled() and not torch._C._are_functorch_transforms_active())


def track(source: Any, result: Any) -> Any:
    """Gives `result`, through which gradients then reach `source`, as they do through `.to()`."""
    return _function().apply(source, lambda: result)
