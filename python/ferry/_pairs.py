"""The arrays at the same places in two trees of one form."""

import operator
from collections.abc import Iterable, Mapping
from typing import Any

from ._errors import UsageError
from ._frameworks import numpy, reader_for, reader_of_type, torch
from ._trees import attributes_of, is_dataclass, passes_through

# The keys that lead to a place.
Path = tuple[Any, ...]


def _text_of(path: Path) -> str:
    return "".join(f"[{key!r}]" for key in path)


def _is_one_label(source: Any, target: Any) -> bool:
    if type(source) in (str, int, float) and type(source) is type(target):
        return bool(source is target or source == target)
    return source is target and passes_through(source)


class Pairs:
    __slots__ = ("_paths", "sources", "targets")

    def __init__(self, source: Any, target: Any, path: Path = ()) -> None:
        self.sources: list[Any]
        self.targets: list[Any]
        self._paths: list[Path]
        if reader_of_type(source.__class__) and reader_of_type(target.__class__):
            self.sources, self.targets, self._paths = [source], [target], [path]
        else:
            self.sources, self.targets, self._paths = [], [], []
            self._visit(source, target, path)

    def path_of(self, index: int) -> str:
        """For a message."""
        return _text_of(self._paths[index])

    def only(self, index: int) -> "Pairs":
        return Pairs(self.sources[index], self.targets[index], self._paths[index])

    def _visit(self, source: Any, target: Any, path: Path) -> None:
        if isinstance(source, (list, tuple)) and isinstance(target, (list, tuple)):
            if len(source) != len(target):
                place = _text_of(path)
                raise UsageError(f"source{place} has {len(source)} items, and target{place} has {len(target)}")
            self._visit_items(range(len(source)), list(source), list(target), path)
        elif isinstance(source, Mapping) and isinstance(target, Mapping):
            for key in [*source, *target]:
                if key not in source or key not in target:
                    place = _text_of(path)
                    raise UsageError(f"only one of source{place} and target{place} has the key {key!r}")
            self._visit_items(source, list(source.values()), [target[key] for key in source], path)
        elif is_dataclass(source) and is_dataclass(target) and reader_for(source) is None:
            self._visit(attributes_of(source), attributes_of(target), path)
        elif isinstance(source, (int, float, complex)) and reader_for(target) is torch.region_of:
            self._add(torch.of_number(source), target, path)
        elif not (path and _is_one_label(source, target)):
            self._add(source, target, path)

    def _visit_items(self, keys: Iterable[Any], sources: list[Any], targets: list[Any], path: Path) -> None:
        paths = [(*path, key) for key in keys]
        readers = set(map(reader_of_type, {*map(type, sources), *map(type, targets)}))
        # A list may have thousands. Only a NumPy array that is its own target can be a label.
        may_have_labels = numpy.region_of in readers and any(map(operator.is_, sources, targets))
        if None in readers or may_have_labels:
            for each in zip(sources, targets, paths, strict=True):
                self._visit(*each)
        else:
            self.sources += sources
            self.targets += targets
            self._paths += paths

    def _add(self, source: Any, target: Any, path: Path) -> None:
        for name, value in (("source", source), ("target", target)):
            if reader_for(value) is None:
                raise UsageError(f"{name}{_text_of(path)} is a {type(value).__name__}, where an array is needed")
        self.sources.append(source)
        self.targets.append(target)
        self._paths.append(path)
