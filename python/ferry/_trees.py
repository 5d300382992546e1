"""Lists, tuples, dicts and dataclasses of arrays, nested to any depth."""

import copy
import dataclasses
import numbers
from collections import UserDict
from collections.abc import Callable, Mapping
from typing import Any

from ._errors import UsageError
from ._frameworks import RegionOf, numpy, reader_for, reader_of_type
from ._places import is_instance

Convert = Callable[[Any, RegionOf], object]

_KNOWN = (list, tuple, Mapping, str, numbers.Number, type(None))


def map_arrays(tree: Any, convert: Convert, copies_labels: bool = False, others: list[Any] | None = None) -> Any:
    """The same containers with each array converted.

    Whatever else they hold, such as names, stays as it is, and is added to `others`.
    """
    region_of = reader_for(tree)
    if region_of is not None and not (region_of is numpy.region_of and tree.dtype.hasobject):
        return convert(tree, region_of)
    # An object of another class may hold arrays that its user expects to move.
    if region_of is None and not isinstance(tree, _KNOWN) and not is_dataclass(tree):
        kind = type(tree).__name__
        raise UsageError(f"an array, or a list or dict of arrays, is needed, and Ferry was given the type {kind}")
    return _Walk(convert, copies_labels, [] if others is None else others).visit(tree)


class _Walk:
    __slots__ = ("_convert", "_copies", "_copies_labels", "_others")

    def __init__(self, convert: Convert, copies_labels: bool, others: list[Any]) -> None:
        self._convert = convert
        self._copies_labels = copies_labels
        self._others = others
        # Each dataclass and its copy, since they may refer to each other.
        self._copies: dict[int, tuple[object, object]] = {}

    def visit(self, node: Any) -> object:
        region_of = reader_of_type(node.__class__)
        if region_of is None:
            return self._visit_other(node)
        if region_of is numpy.region_of and numpy.holds_text_or_objects(node):
            return node.copy() if self._copies_labels else node
        return self._convert(node, region_of)

    def _visit_other(self, node: Any) -> object:
        if isinstance(node, tuple) and is_instance(node, "torch.nn.utils.rnn", "PackedSequence"):
            packed: Any = node
            # Its batch_sizes must stay on the host.
            return packed._make(item if item is packed.batch_sizes else self.visit(item) for item in node)
        if isinstance(node, (list, tuple)):
            return _sequence_like(node, [self.visit(item) for item in node])
        if isinstance(node, Mapping):
            return _mapping_like(node, {key: self.visit(item) for key, item in node.items()})
        if numpy.has_buffer(node):
            return self._convert(node, numpy.region_of_buffer)
        if is_dataclass(node):
            return self._visit_dataclass(node)
        self._others.append(node)
        return node

    def _visit_dataclass(self, node: Any) -> object:
        if id(node) not in self._copies:
            # Its __init__ may check or convert what it is given, and it may be frozen.
            result = copy.copy(node)
            self._copies[id(node)] = node, result
            for name, value in attributes_of(node).items():
                object.__setattr__(result, name, self.visit(value))
        return self._copies[id(node)][1]


def is_dataclass(node: object) -> bool:
    return dataclasses.is_dataclass(node) and not isinstance(node, type)


def attributes_of(node: Any) -> dict[str, Any]:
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


def passes_through(node: object) -> bool:
    region_of = reader_for(node)
    return region_of is None or (region_of is numpy.region_of and numpy.holds_text_or_objects(node))
