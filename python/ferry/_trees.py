"""Lists, tuples, dicts and dataclasses of arrays, nested to any depth."""

import copy
import dataclasses
from collections import UserDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ._errors import UsageError
from ._frameworks import RegionOf, numpy, reader_for
from ._places import is_instance

Convert = Callable[[Any, RegionOf], object]


def map_arrays(tree: Any, convert: Convert, copies_labels: bool = False) -> Any:
    """The same containers with each array converted. Whatever else they hold, such as names, stays as it is."""
    if _is_container(tree):
        return _Walk(convert, copies_labels).visit(tree)
    region_of = reader_for(tree)
    if region_of is None:
        kind = type(tree).__name__
        raise UsageError(f"an array, or a list or dict of arrays, is needed, and Ferry was given the type {kind}")
    return convert(tree, region_of)


def _is_container(node: object) -> bool:
    return isinstance(node, (list, tuple, Mapping)) or _is_dataclass(node)


class _Walk:
    __slots__ = ("_convert", "_copies", "_copies_labels")

    def __init__(self, convert: Convert, copies_labels: bool) -> None:
        self._convert = convert
        self._copies_labels = copies_labels
        # Each dataclass and its copy, since they may refer to each other.
        self._copies: dict[int, tuple[object, object]] = {}

    def visit(self, node: Any) -> object:
        if isinstance(node, tuple) and is_instance(node, "torch.nn.utils.rnn", "PackedSequence"):
            packed: Any = node
            # Its batch_sizes must stay on the host.
            return packed._make(item if item is packed.batch_sizes else self.visit(item) for item in node)
        if isinstance(node, (list, tuple)):
            return _sequence_like(node, [self.visit(item) for item in node])
        region_of = None if isinstance(node, dict) else reader_for(node)
        if _is_labels(node, region_of):
            return node.copy() if self._copies_labels else node
        if region_of is not None:
            return self._convert(node, region_of)
        if isinstance(node, Mapping):
            return _mapping_like(node, {key: self.visit(item) for key, item in node.items()})
        if _is_dataclass(node):
            return self._visit_dataclass(node)
        return node

    def _visit_dataclass(self, node: Any) -> object:
        if id(node) not in self._copies:
            # Its __init__ may check or convert what it is given, and it may be frozen.
            result = copy.copy(node)
            self._copies[id(node)] = node, result
            for name, value in _attributes_of(node).items():
                object.__setattr__(result, name, self.visit(value))
        return self._copies[id(node)][1]


def _is_labels(node: object, region_of: RegionOf | None) -> bool:
    return region_of is numpy.region_of and numpy.holds_text_or_objects(node)


def _is_dataclass(node: object) -> bool:
    return dataclasses.is_dataclass(node) and not isinstance(node, type)


def _attributes_of(node: Any) -> dict[str, Any]:
    """The fields that are set, and what __post_init__ has added."""
    names = [field.name for field in dataclasses.fields(node) if hasattr(node, field.name)]
    return {name: getattr(node, name) for name in names} | dict(getattr(node, "__dict__", {}))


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
    elif _is_dataclass(source) and _is_dataclass(target) and reader_for(source) is None:
        yield from pair_arrays(_attributes_of(source), _attributes_of(target), path)
    elif not (path and source is target and _passes_through(source)):
        yield source, target, path


def _passes_through(node: object) -> bool:
    region_of = reader_for(node)
    return region_of is None or _is_labels(node, region_of)
