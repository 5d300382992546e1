"""Reads and checks what safetensors files say of their tensors."""

import contextlib
import json
import math
import os
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _elements
from ._errors import UsageError
from ._regions import Layout

# The format's own limit. It serves for an index too.
MOST_HEADER_BYTES = 100_000_000
MOST_AXES = 32
LENGTH_BYTES = 8

_DTYPES = {
    "BOOL": "bool",
    "U8": "uint8",
    "I8": "int8",
    "U16": "uint16",
    "I16": "int16",
    "U32": "uint32",
    "I32": "int32",
    "U64": "uint64",
    "I64": "int64",
    "F16": "float16",
    "BF16": "bfloat16",
    "F32": "float32",
    "F64": "float64",
    "C64": "complex64",
    "F8_E4M3": "float8_e4m3fn",
    "F8_E4M3FNUZ": "float8_e4m3fnuz",
    "F8_E5M2": "float8_e5m2",
    "F8_E5M2FNUZ": "float8_e5m2fnuz",
    "F8_E8M0": "float8_e8m0fnu",
    "F4": "float4_e2m1fn_x2",
}

# What is often found in a model's place, by how it starts.
_IMPOSTORS = {
    b"version https://git-lfs": "a Git LFS pointer; `git lfs pull` gets the file",
    b"PK\x03\x04": "a zip archive, as torch.save writes",
    b"GGUF": "a GGUF file",
    b"<!doctype": "a web page",
    b"<html": "a web page",
}


class _Damage(Exception):
    """The cause, without the file's name."""


@dataclass(frozen=True)
class Stored:
    name: str
    layout: Layout
    start: int  # in the file


@dataclass(frozen=True)
class Shard:
    path: Path
    descriptor: int
    tensors: list[Stored]  # in the file's order


def open_shards(path: Path, open_files: contextlib.ExitStack) -> list[Shard]:
    """Of a file, an index or a folder. Raises UsageError unless all of them are whole, and fit together."""
    index = _index_at(path)
    weight_map = {} if index is None else _read_index(index)
    if index is not None:
        files = [index.parent / name for name in sorted(set(weight_map.values()))]
    else:
        files = _files_in(path) if path.is_dir() else [path]

    shards = [_open_shard(file, open_files) for file in files]
    homes: dict[str, Path] = {}
    for shard in shards:
        for tensor in shard.tensors:
            if homes.setdefault(tensor.name, shard.path) != shard.path:
                raise UsageError(
                    f"the tensor {tensor.name!r} is in both '{homes[tensor.name]}' and '{shard.path}'; name one file"
                )
    for name, file in weight_map.items():
        if index is not None and homes.get(name) != index.parent / file:
            raise UsageError(f"'{index}' lists the tensor {name!r} in {file!r}, which doesn't have it")
    return shards


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"can't read '{path}': {error.strerror}") from error
    except _Damage as damage:
        raise UsageError(f"can't read '{path}': {damage}") from None


def _visible(folder: Path, pattern: str) -> list[Path]:
    """Without hidden files, such as those that macOS adds to an archive."""
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("."))


def _index_at(path: Path) -> Path | None:
    with _reading(path):
        if not path.is_dir():
            return path if path.suffix.lower() == ".json" else None
        indexes = _visible(path, "*.safetensors.index*.json")
        if len(indexes) > 1:
            raise _Damage(f"it has several indexes ({', '.join(index.name for index in indexes)}); name one")
    return indexes[0] if indexes else None


def _files_in(folder: Path) -> list[Path]:
    files = _visible(folder, "*.safetensors")
    with _reading(folder):
        if not files:
            raise _Damage("it has no .safetensors file")
        _check_numbering({file.name for file in files})
    return files


def _check_numbering(names: set[str]) -> None:
    """With no index, only the shards' names can tell that one is missing."""
    for name in sorted(names):
        numbered = re.fullmatch(r"(.*-)(\d{1,9})(-of-(\d{1,9})\D.*)", name)
        if numbered is None:
            continue
        before, number, after, count = numbered.groups()
        first = 0 if f"{before}{0:0{len(number)}}{after}" in names else 1
        for other in range(first, first + int(count)):
            if (wanted := f"{before}{other:0{len(number)}}{after}") not in names:
                raise _Damage(f"the shard '{wanted}' is missing")


def _open_regular(path: Path, open_files: contextlib.ExitStack) -> tuple[int, int]:
    """Its descriptor and its size."""
    # Without O_NONBLOCK, opening a pipe would wait for a writer.
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    open_files.callback(os.close, descriptor)
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        raise _Damage("it is not a regular file")
    return descriptor, status.st_size


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in members:
        if name in found:
            raise _Damage(f"it has {name!r} twice")
        found[name] = value
    return found


def _parse_object(text: bytes | str, what: str) -> dict[str, Any]:
    try:
        parsed = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise _Damage(f"{what} is not valid JSON: {error}") from None
    if not isinstance(parsed, dict):
        raise _Damage(f"{what} is not a JSON object")
    return parsed


def _read_index(path: Path) -> dict[str, str]:
    with _reading(path), contextlib.ExitStack() as open_files:
        descriptor, size = _open_regular(path, open_files)
        if size > MOST_HEADER_BYTES:
            raise _Damage(f"it has {size} bytes, and the limit for an index is {MOST_HEADER_BYTES}")
        weight_map = _parse_object(os.pread(descriptor, size, 0), "the index").get("weight_map")
        if not isinstance(weight_map, dict) or not weight_map:
            raise _Damage("it has no weight_map with tensors in it, so it is no index of shards")
        for name, file in weight_map.items():
            if (
                not isinstance(file, str)
                or not file.isprintable()
                or Path(file).is_absolute()
                or ".." in Path(file).parts
            ):
                raise _Damage(f"the tensor {name!r} is said to be in {file!r}, which is no file of its folder")
    return weight_map


def _open_shard(path: Path, open_files: contextlib.ExitStack) -> Shard:
    with _reading(path):
        descriptor, size = _open_regular(path, open_files)
        length = _header_length(os.pread(descriptor, 64, 0), size)
        try:
            text = os.pread(descriptor, length, LENGTH_BYTES).decode()
        except UnicodeDecodeError as error:
            raise _Damage(f"its header is not UTF-8, at byte {LENGTH_BYTES + error.start}") from None
        header = _parse_object(text, "its header")
        header.pop("__metadata__", None)
        data_start = LENGTH_BYTES + length
        tensors = [_stored(name, entry, data_start) for name, entry in header.items()]
        tensors.sort(key=lambda tensor: (tensor.start, tensor.layout.nbytes))
        _check_coverage(tensors, data_start, size)
    return Shard(path, descriptor, tensors)


def _header_length(start: bytes, size: int) -> int:
    length = int.from_bytes(start[:LENGTH_BYTES], "little")
    if len(start) >= LENGTH_BYTES and length <= min(MOST_HEADER_BYTES, size - LENGTH_BYTES):
        return length
    for mark, impostor in _IMPOSTORS.items():
        if start.lstrip().lower().startswith(mark.lower()):
            raise _Damage(f"it is no safetensors file, but {impostor}")
    if len(start) < LENGTH_BYTES:
        raise _Damage(f"it is cut off: it has {size} bytes, too few for the length of a header")
    if length > MOST_HEADER_BYTES:
        raise _Damage(
            f"it is no safetensors file, or damaged: its header would have {length} bytes, and the limit is "
            f"{MOST_HEADER_BYTES}"
        )
    raise _Damage(f"it is cut off in its header, which has {size - LENGTH_BYTES} of {length} bytes")


def _whole_numbers(entry: dict[str, Any], field: str, name: str) -> list[int]:
    values = entry.get(field)
    if not isinstance(values, list) or not all(type(value) is int and 0 <= value < 2**63 for value in values):
        raise _Damage(f"the {field} of {name!r} is not a list of whole numbers")
    return values


def _layout(name: str, entry: dict[str, Any]) -> Layout:
    dtype = entry.get("dtype")
    if not isinstance(dtype, str) or dtype not in _DTYPES:
        raise _Damage(f"{name!r} has the dtype {dtype!r:.40}, and Ferry knows {', '.join(_DTYPES)}")
    shape = _whole_numbers(entry, "shape", name)
    if len(shape) > MOST_AXES:
        raise _Damage(f"{name!r} has {len(shape)} axes, and the limit is {MOST_AXES}")
    if math.prod(max(length, 1) for length in shape) >= 2**59:
        raise _Damage(f"the shape of {name!r}, {shape}, is beyond any memory")
    if dtype == "F4":
        if not shape or shape[-1] % 2 != 0:
            raise _Damage(f"{name!r} has 4-bit floats, and a last axis that doesn't divide into pairs")
        shape = [*shape[:-1], shape[-1] // 2]
    return Layout(tuple(shape), _elements.BY_NAME[_DTYPES[dtype]])


def _stored(name: str, entry: object, data_start: int) -> Stored:
    if not isinstance(entry, dict):
        raise _Damage(f"the entry for {name!r} is not a JSON object")
    layout = _layout(name, entry)
    offsets = _whole_numbers(entry, "data_offsets", name)
    if len(offsets) != 2 or offsets[1] - offsets[0] != layout.nbytes:
        raise _Damage(
            f"the shape and dtype of {name!r} need {layout.nbytes} bytes, and its data_offsets are {offsets!s:.60}"
        )
    return Stored(name, layout, data_start + offsets[0])


def _check_coverage(tensors: list[Stored], data_start: int, size: int) -> None:
    """The format has the tensors fill the rest of the file exactly."""
    end = data_start
    for tensor in tensors:
        if tensor.start < end:
            raise _Damage(f"the data of {tensor.name!r} overlaps that of another tensor")
        if tensor.start > end:
            raise _Damage(f"{tensor.start - end} bytes before the data of {tensor.name!r} belong to no tensor")
        end += tensor.layout.nbytes
    if end > size:
        raise _Damage(f"it is cut off: it has {size} bytes, and its header describes {end}")
    if end < size:
        raise _Damage(f"its last {size - end} bytes belong to no tensor")
