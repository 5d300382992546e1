"""The types of an array's elements, as each library names them."""

import contextlib
import functools
import importlib
from typing import Any, NamedTuple

import numpy as np

from ._errors import UsageError


class Element(NamedTuple):
    name: str
    size: int
    dlpack: tuple[int, int, int] | None = None  # its code, bits and lanes
    numpy: np.dtype[Any] | None = None  # of a type that only NumPy has, such as a record or a date


def _known_elements() -> list[Element]:
    codes = {
        0: {"int8": 8, "int16": 16, "int32": 32, "int64": 64},
        1: {"uint8": 8, "uint16": 16, "uint32": 32, "uint64": 64},
        2: {"float16": 16, "float32": 32, "float64": 64},
        4: {"bfloat16": 16},
        5: {"complex32": 32, "complex64": 64, "complex128": 128},
        6: {"bool": 8},
        7: {"float8_e3m4": 8},
        8: {"float8_e4m3": 8},
        9: {"float8_e4m3b11fnuz": 8},
        10: {"float8_e4m3fn": 8},
        11: {"float8_e4m3fnuz": 8},
        12: {"float8_e5m2": 8},
        13: {"float8_e5m2fnuz": 8},
        14: {"float8_e8m0fnu": 8},
    }
    plain = [Element(name, bits // 8, (code, bits, 1)) for code in codes for name, bits in codes[code].items()]
    return [*plain, Element("float4_e2m1fn_x2", 1, (17, 4, 2))]


BY_NAME = {element.name: element for element in _known_elements()}
_BY_DLPACK = {element.dlpack: element for element in BY_NAME.values()}


@functools.lru_cache(maxsize=256)
def from_numpy(dtype: np.dtype[Any]) -> Element:
    if dtype.hasobject:
        raise UsageError(f"an array of dtype {dtype} holds pointers to objects, which mean nothing on a device")
    if dtype.isnative and dtype.fields is None and dtype.name in BY_NAME:
        return BY_NAME[dtype.name]
    return Element(str(dtype), dtype.itemsize, numpy=dtype)


def find_dlpack(code: tuple[int, int, int]) -> Element | None:
    return _BY_DLPACK.get(code)


def from_dlpack(code: tuple[int, int, int]) -> Element:
    if code not in _BY_DLPACK:
        raise UsageError("Ferry knows no dtype with DLPack's code {}, {} bits and {} lanes".format(*code))
    return _BY_DLPACK[code]


@functools.lru_cache(maxsize=256)
def to_numpy(element: Element) -> np.dtype[Any] | None:
    """None where NumPy lacks it. The package ml_dtypes, if it is installed, adds bfloat16 and the 8-bit floats."""
    if element.numpy is not None:
        return element.numpy
    if not hasattr(np, element.name) and element.name != "bool":
        with contextlib.suppress(ImportError):
            importlib.import_module("ml_dtypes")
    try:
        return np.dtype(element.name)
    except TypeError:
        return None


def require_numpy(element: Element) -> np.dtype[Any]:
    dtype = to_numpy(element)
    if dtype is None:
        raise UsageError(f"NumPy has no dtype {element.name}; the package ml_dtypes adds most such types")
    return dtype
