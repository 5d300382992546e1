"""The pairs of one `copy` move together, so none may write what another reads or writes."""

from typing import NamedTuple

from ._errors import UsageError
from ._places import cuda_ordinal
from ._regions import Region


class Pair(NamedTuple):
    source: Region
    target: Region
    path: str


class _Span(NamedTuple):
    space: int  # a cl_mem, or 0 for the addresses that the host shares with CUDA
    start: int
    end: int
    name: str


def _span(region: Region, name: str) -> _Span:
    layout = region.layout
    by_address = region.queue is None or cuda_ordinal(region.queue.device) is not None
    space, first = (0, region.memory) if by_address else (region.memory, region.offset)
    if layout.strides is None:
        return _Span(space, first, first + layout.nbytes, name)
    reaches = [(length - 1) * step for length, step in zip(layout.shape, layout.strides, strict=True)]
    start = first + sum(reach for reach in reaches if reach < 0)
    end = first + sum(reach for reach in reaches if reach > 0) + layout.element.size
    return _Span(space, start, end, name)


def without_overlaps(pairs: list[Pair]) -> list[Pair]:
    """Of pairs with the same target, as tied weights are, the last is kept. Any other overlap raises UsageError."""
    by_target: dict[tuple[int, int, int], Pair] = {}
    for pair in pairs:
        if pair.target.layout.nbytes != 0:
            by_target[_span(pair.target, "")[:3]] = pair
    kept = list(by_target.values())

    spans = [(_span(pair.source, f"source{pair.path}"), False) for pair in kept]
    spans += [(_span(pair.target, f"target{pair.path}"), True) for pair in kept]
    # In each space, the source and the target that reach furthest so far.
    furthest: dict[tuple[int, bool], _Span] = {}
    for span, is_target in sorted(spans):
        for kind in (True, False) if is_target else (True,):
            earlier = furthest.get((span.space, kind))
            if earlier is not None and earlier.end > span.start:
                raise UsageError(
                    f"{earlier.name} and {span.name} overlap in memory; copy in steps, through a new array"
                )
        furthest[span.space, is_target] = max(span, furthest.get((span.space, is_target), span), key=lambda s: s.end)
    return kept
