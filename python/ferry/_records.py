"""The entries of Ferry's JSON, as objects. docs/formats.md describes the fields. What is not known is None."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, TypeVar

Axes = dict[str, int | str]
Record = TypeVar("Record", "Device", "Result", "Row", "Finding")


def from_json(kind: type[Record], entry: dict[str, Any]) -> Record:
    names = {each.name for each in dataclasses.fields(kind)}
    return kind(**{name: value for name, value in entry.items() if name in names})


def _detail(empty: type) -> Any:
    return field(default_factory=empty, repr=False)


@dataclass(frozen=True, kw_only=True)
class Device:
    """One accelerator, through one backend. It serves as the `device` of any call."""

    id: str
    name: str | None = None
    kind: str
    backend: str = field(repr=False)
    vendor: str | None = field(default=None, repr=False)
    driver: str | None = None
    platform: str | None = field(default=None, repr=False)
    uuid: str | None = field(default=None, repr=False)
    pci: str | None = field(default=None, repr=False)
    compute_units: int | None = field(default=None, repr=False)
    memory_bytes: int | None = None
    max_allocation_bytes: int | None = field(default=None, repr=False)
    cache_bytes: int | None = field(default=None, repr=False)
    memory_gb_per_s: float | None = field(default=None, repr=False)
    numa_node: int | None = field(default=None, repr=False)
    link: dict[str, Any] = _detail(dict)
    host: str | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class Result:
    """One case at one point of its axes. Only one whose `status` is "ok" has figures; any other has a `reason`."""

    case: str
    device: str
    peer: str | None = field(default=None, repr=False)
    axes: Axes
    clock: str = field(repr=False)
    status: str
    reason: str | None = None
    verified: bool = field(default=False, repr=False)
    bytes: int | None = field(default=None, repr=False)
    samples: int | None = field(default=None, repr=False)
    gb_per_s: float | None = None
    operations: int | None = field(default=None, repr=False)
    gop_per_s: float | None = field(default=None, repr=False)
    time_ns: dict[str, float] = _detail(dict)  # "p50", "p99", "ci_low", "ci_high" and others
    repetitions_ns: list[float] = _detail(list)
    parts: list[dict[str, Any]] = _detail(list)
    metrics: dict[str, float] = _detail(dict)
    warnings: list[str] = _detail(list)


@dataclass(frozen=True, kw_only=True)
class Row:
    """One result on both sides of a comparison. `ratio` is B's time over A's."""

    case: str
    axes: Axes
    clock: str = field(repr=False)
    peer: str | None = field(default=None, repr=False)
    lane: str | None = field(default=None, repr=False)
    device_a: str | None = field(default=None, repr=False)
    device_b: str | None = field(default=None, repr=False)
    change: str
    ratio: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    detectable: float | None = field(default=None, repr=False)
    advice: str | None = field(default=None, repr=False)
    reason: str | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Something that the doctor has to say. docs/methods.md describes each `code`."""

    code: str
    severity: str
    host: str
    device: str | None = None
    message: str
    advice: str
