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
from ._core import Layout
from ._errors import UsageError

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

# The names that transformers and diffusers load by default. Adapters, variants and a trainer's state have others.
_USUAL_NAMES = ("model.safetensors", "diffusion_pytorch_model.safetensors")
_SHARD_NAME = re.compile(r"(?P<before>.*)-(?P<number>\d{1,9})-of-(?P<count>\d{1,9})(?P<after>\D.*)")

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
    with _reading(path):
        files = _model_in(path) if path.is_dir() else [path]
    index = files[0] if _is_index(files[0]) else None
    weight_map = {} if index is None else _read_index(index)
    if index is not None:
        files = _listed_files(index, weight_map)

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


def _is_index(file: Path) -> bool:
    return file.suffix.lower() == ".json"


def _listed_files(index: Path, weight_map: dict[str, str]) -> list[Path]:
    return [index.parent / name for name in sorted(set(weight_map.values()))]


def _whole_name(file: Path) -> str:
    """The name that a shard's or an index's model would have as one file."""
    shard = _SHARD_NAME.fullmatch(file.name)
    return shard["before"] + shard["after"] if shard else file.name.removesuffix(".index.json")


def _model_in(folder: Path) -> list[Path]:
    """The folder's one model: its index, its file, or its numbered shards."""
    files = _visible(folder, "*.safetensors") + _visible(folder, "*.safetensors.index*.json")
    if not files:
        raise _Damage("it has no .safetensors file")
    usual = [file for file in files if _whole_name(file) in _USUAL_NAMES]
    models = _models_among(usual or files)
    if not usual:
        # The model itself may be a pickle, and these only its adapter.
        models += [[pickle] for pickle in _visible(folder, "*pytorch_model*.bin")[:1]]
    # Saving leaves an earlier save's files in place, and their dates don't survive a download.
    if len(models) > 1:
        names = ", ".join(repr(model[0].name) for model in models)
        raise _Damage(f"it may hold several models ({names}); name one file or index, or move the others away")
    _check_numbering(models[0])
    return models[0]


def _models_among(files: list[Path]) -> list[list[Path]]:
    models = []
    loose = [file for file in files if not _is_index(file)]
    for index in filter(_is_index, files):
        listed = _listed_files(index, _read_index(index))
        whole = index.with_name(_whole_name(index))
        # When transformers saves one file over shards, it deletes those and leaves their index.
        if whole in files and not any(os.path.lexists(file) for file in listed):
            continue
        models.append([index])
        # An index is written with every set of shards, so those that it doesn't list are older.
        loose = [file for file in loose if file not in listed and not _is_shard_of(file, whole)]
    return models + _shards_together(loose)


def _is_shard_of(file: Path, whole: Path) -> bool:
    return file != whole and _whole_name(file) == whole.name


def _shards_together(files: list[Path]) -> list[list[Path]]:
    """Each set of numbered shards, and each other file alone."""
    sets: dict[object, list[Path]] = {}
    for file in files:
        shard = _SHARD_NAME.fullmatch(file.name)
        key = shard.group("before", "count", "after") if shard else file
        sets.setdefault(key, []).append(file)
    return list(sets.values())


def _check_numbering(files: list[Path]) -> None:
    """With no index, only the shards' names can tell that one is missing."""
    shards = [shard for file in files if (shard := _SHARD_NAME.fullmatch(file.name))]
    if not shards:
        return
    before, count, after = shards[0].group("before", "count", "after")
    numbers = {int(shard["number"]) for shard in shards}
    digits = min(len(shard["number"]) for shard in shards)
    first = 0 if 0 in numbers else 1
    for number in range(first, first + int(count)):
        if number not in numbers:
            raise _Damage(f"the shard '{before}-{number:0{digits}}-of-{count}{after}' is missing")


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
