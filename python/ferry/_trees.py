"""Lists, tuples and dicts of arrays, nested to any depth."""

import copy
from collections import UserDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ._errors import UsageError
from ._frameworks import RegionOf, reader_for
from ._places import is_instance

Convert = Callable[[Any, RegionOf], object]


def map_arrays(tree: Any, convert: Convert) -> Any:
    """The same containers with each array converted. Whatever else they hold, such as names, stays as it is."""
    arrays: list[object] = []
    others: list[object] = []
    result = _visit(tree, convert, arrays, others)
    if others and not arrays:
        kind = type(others[0]).__name__
        raise UsageError(f"an array, or a list or dict of arrays, is needed, and Ferry found only the type {kind}")
    return result


def _visit(node: Any, convert: Convert, arrays: list[object], others: list[object]) -> object:
    if isinstance(node, tuple) and is_instance(node, "torch.nn.utils.rnn", "PackedSequence"):
        packed: Any = node
        # Its batch_sizes must stay on the host.
        return packed._make(
            item if item is packed.batch_sizes else _visit(item, convert, arrays, others) for item in node
        )
    if isinstance(node, (list, tuple)):
        return _sequence_like(node, [_visit(item, convert, arrays, others) for item in node])
    region_of = None if isinstance(node, dict) else reader_for(node)
    if region_of is not None:
        arrays.append(node)
        return convert(node, region_of)
    if isinstance(node, Mapping):
        return _mapping_like(node, {key: _visit(item, convert, arrays, others) for key, item in node.items()})
    others.append(node)
    return node


def _sequence_like(node: Any, items: list[object]) -> object:
    if hasattr(node, "_make"):
        return node._make(items)
    return items if isinstance(node, list) else tuple(items)


def _mapping_like(node: Any, items: dict[object, object]) -> object:
    if not isinstance(node, dict | UserDict):
        return items
    # A state dict has attributes that loading it needs.
    result: Any = copy.copy(node)
    if getattr(node, "__dict__", None) is node:
        # Its items are its attributes.
        result.__dict__ = result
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
