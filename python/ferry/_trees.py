"""Lists, tuples and dicts of arrays, nested to any depth."""

import copy
from collections import UserDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ._errors import UsageError
from ._frameworks import RegionOf, reader_for


def map_arrays(tree: Any, convert: Callable[[Any, RegionOf], object]) -> Any:
    """The same containers with each array converted. Whatever else they hold, such as names, stays as it is."""
    reader = reader_for(tree)
    if reader is not None:
        return convert(tree, reader)

    arrays = 0
    others: list[object] = []

    def visit(node: Any) -> Any:
        nonlocal arrays
        if isinstance(node, list | tuple):
            return _sequence_like(node, [visit(item) for item in node])
        if isinstance(node, Mapping):
            return _mapping_like(node, {key: visit(item) for key, item in node.items()})
        if node_reader := reader_for(node):
            arrays += 1
            return convert(node, node_reader)
        others.append(node)
        return node

    try:
        result = visit(tree)
    finally:
        # It refers to itself, and would keep the arrays' memory until the next collection of cycles.
        del visit
    if others and arrays == 0:
        raise _no_array(others[0])
    return result


def _no_array(found: object) -> UsageError:
    return UsageError(f"an array, or a list or dict of arrays, is needed, and Ferry found a {type(found).__name__}")


def _sequence_like(node: Any, items: list[object]) -> object:
    if hasattr(node, "_make"):
        return node._make(items)
    return items if isinstance(node, list) else tuple(items)


def _mapping_like(node: Any, items: dict[object, object]) -> object:
    if not isinstance(node, dict | UserDict):
        return items
    # A state dict has attributes that loading it needs.
    result = copy.copy(node)
    for key, item in items.items():
        result[key] = item
    return result


def pair_arrays(source: Any, target: Any, path: str = "") -> Iterator[tuple[Any, Any, str]]:
    """The arrays at the same place in two trees of one form, with that place for a message."""
    if isinstance(source, list | tuple) and isinstance(target, list | tuple):
        if len(source) != len(target):
            raise UsageError(f"source{path} has {len(source)} items, and target{path} has {len(target)}")
        for index, item in enumerate(source):
            yield from pair_arrays(item, target[index], f"{path}[{index}]")
    elif isinstance(source, Mapping) and isinstance(target, Mapping):
        for key in [*source, *target]:
            if key not in source or key not in target:
                raise UsageError(f"only one of source{path} and target{path} has the key {key!r}")
        for key, item in source.items():
            yield from pair_arrays(item, target[key], f"{path}[{key!r}]")
    else:
        yield source, target, path
