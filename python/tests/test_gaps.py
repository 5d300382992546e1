"""`copy` with gaps, other dtypes and indices gives what NumPy's own assignment gives."""

import ml_dtypes
import numpy as np
import pyopencl.array
import pytest
from support import MIB, assert_same, random_array, random_view

import ferry

SIDES = {"upload": (False, True), "download": (True, False), "device": (True, True), "host": (False, False)}


@pytest.fixture(params=SIDES)
def placers(request, queue):
    """Each puts an array on one side of the copy."""
    return [
        (lambda array: pyopencl.array.to_device(queue, array)) if on_device else np.copy
        for on_device in SIDES[request.param]
    ]


def on_host(array):
    return array if isinstance(array, np.ndarray) else array.get()


def test_random_views_at_both_ends(placers):
    chance = np.random.default_rng(5)
    for _ in range(120):
        shape = tuple(chance.integers(1, 6, size=chance.integers(1, 4)))
        dtype = chance.choice(["u1", "f2", "i4", "c16"])
        (whole_source, view_source), (whole_target, view_target) = (random_view(chance, shape) for _ in range(2))
        source, expected = random_array(whole_source, dtype), random_array(whole_target, dtype)
        target = placers[1](expected)
        ferry.copy(view_source(placers[0](source)), view_target(target))
        view_target(expected)[...] = view_source(source)
        assert_same(on_host(target), expected)


@pytest.mark.parametrize("view", [np.s_[:, :700], np.s_[5:, 3:, :9], np.s_[:, :, 1:]], ids=["rows", "crop", "channels"])
def test_large_arrays_with_gaps(placers, view):
    source, expected = random_array((40, 1000, 32)), random_array((40, 1000, 32))
    target = placers[1](expected)
    ferry.copy(placers[0](np.ascontiguousarray(source[view])), target[view])
    expected[view] = source[view]
    assert_same(on_host(target), expected)
    assert_same(ferry.to_host(placers[0](source)[view]), source[view])


@pytest.mark.parametrize(
    ("source", "target"), [(np.s_[::-1], np.s_[:]), (np.s_[:, :2], np.s_[:, 2:]), (np.s_[:-1, :3], np.s_[1:, 1:])]
)
def test_an_array_with_gaps_may_be_copied_into_itself(queue, source, target):
    expected = random_array((64, 4))
    remote = pyopencl.array.to_device(queue, expected)
    ferry.copy(remote[source], remote[target])
    expected[target] = expected[source].copy()
    assert_same(remote.get(), expected)


def test_pairs_by_index_that_share_an_array_go_one_after_another(device):
    first, second = np.array([1, 2]), np.zeros(2, int)
    remote, third = ferry.to_device(np.zeros(2, int), device), np.zeros(2, int)
    ferry.copy([first, second, remote], [second, remote, third], target_index=[1, 0])
    assert [second.tolist(), ferry.to_host(remote).tolist(), third.tolist()] == [[2, 1], [1, 2], [2, 1]]


def test_equal_labels_are_passed_over(cpu):
    remote = ferry.to_device({"x": np.zeros(1), "name": "a b", "step": 1000}, cpu)
    ferry.copy({"x": np.ones(1), "name": "a-b".replace("-", " "), "step": int("1000")}, remote)
    assert ferry.to_host(remote["x"]) == 1
    with pytest.raises(ferry.UsageError, match=r"source\['step'\] is a int"):
        ferry.copy({"x": np.ones(1), "name": "a b", "step": 1001}, remote)


def test_pairs_whose_gaps_interleave_go_one_after_another(device):
    one, two = ferry.to_device([np.full(3, 1), np.full(3, 2)], device)
    columns = np.zeros((3, 3), int)
    ferry.copy([one, two, columns[:, 0]], [columns[:, 0], columns[:, 1], columns[:, 2]])
    assert columns.tolist() == [[1, 2, 1]] * 3


@pytest.mark.parametrize("length", [5, MIB])
@pytest.mark.parametrize(
    ("given", "wanted"), [("f8", "f4"), ("f4", ml_dtypes.bfloat16), ("f2", "f8"), ("u1", "f4"), ("i2", "i8")], ids=str
)
def test_a_change_of_dtype_in_each_direction(device, given, wanted, length):
    source = np.random.default_rng(2).uniform(0, 99, length).astype(given)
    remote = ferry.to_device(np.zeros(length, wanted), device)
    ferry.copy(source[::-1], remote)
    assert_same(ferry.to_host(remote), source[::-1].astype(wanted))
    for origin in (ferry.to_device(source, device), source):
        target = np.zeros((length, 2), wanted)
        ferry.copy(origin, target[:, 1])
        assert_same(target, np.stack([np.zeros(length, wanted), source.astype(wanted)], 1))


@pytest.mark.parametrize(
    ("given", "wanted"), [("f4", "i4"), ("i8", "i4"), ("c8", "f8"), ("M8[s]", "i8"), (">i4", "i4"), ("i8", "f8")]
)
def test_a_change_of_dtype_that_could_lose_values_is_refused(cpu, given, wanted):
    with pytest.raises(ferry.UsageError, match="has the dtype"):
        ferry.copy(np.zeros(2, given), ferry.to_device(np.zeros(2, wanted), cpu))


@pytest.mark.parametrize(
    ("given", "wanted"), [("u1", "float8_e4m3fnuz"), ("i1", "float8_e5m2"), ("?", "float8_e8m0fnu")]
)
def test_an_8_bit_float_does_not_hold_an_8_bit_integer(given, wanted):
    with pytest.raises(ferry.UsageError, match="has the dtype"):
        ferry.copy(np.zeros(2, given), np.zeros(2, wanted))


@pytest.mark.parametrize("index", [None, [2, 1, 0]], ids=str)
def test_a_copy_into_some_fields_leaves_the_others(device, index):
    points = np.array([(1, 2, 3), (4, 5, 6), (7, 8, 9)], [("x", "f4"), ("id", "i4"), ("y", "f4")])
    expected = np.zeros_like(points)
    expected[["x", "y"]] = points[["x", "y"]][index or slice(None)]
    for source in (points[["x", "y"]], ferry.to_device(points[["x", "y"]], device)):
        target, plain = np.zeros_like(points), np.zeros(3)
        ferry.copy([source, np.ones(3)], [target[["x", "y"]], plain], source_index=index)
        assert_same(target, expected)
        assert plain.all()


@pytest.mark.parametrize("block", [(), (3,), (2, 2048), (0,)], ids=str)
def test_blocks_by_index(placers, block):
    chance = np.random.default_rng(9)
    for count in (0, 1, 7, 300):
        source, expected = random_array((50, *block)), random_array((400, *block))
        source_index, target_index = chance.integers(-50, 50, count), chance.integers(-400, 400, count)
        target = placers[1](expected)
        ferry.copy(placers[0](source), target, source_index=source_index.tolist(), target_index=target_index)
        for one, other in zip(source_index, target_index, strict=True):
            expected[other] = source[one]
        assert_same(on_host(target), expected)


def test_one_index_serves_every_layer_and_the_other_may_be_left_out(device):
    layers = {"keys": random_array((9, 2, 4))[::-2, 1], "values": random_array((5, 3), np.int8)}
    chosen = ferry.to_device({name: np.zeros_like(layer[:2]) for name, layer in layers.items()}, device)
    ferry.copy(layers, chosen, source_index=ferry.to_device(np.array([4, 1], np.uint8), device))
    back = {name: np.zeros(layer.shape, layer.dtype) for name, layer in layers.items()}
    ferry.copy(chosen, back, target_index=range(3, 5))
    for name, layer in layers.items():
        assert_same(back[name][3:], layer[[4, 1]])
        assert not back[name][:3].any()


@pytest.mark.parametrize(
    ("indices", "cause"),
    [
        ({"source_index": [0, 4], "target_index": [0, 1]}, r"source_index\[1\] is 4, and the source has 4 blocks"),
        ({"source_index": [0], "target_index": [-4]}, r"target_index\[0\] is -4, and the target has 3 blocks"),
        ({"source_index": [0, 1]}, "gives 2 blocks, and the target takes 3"),
        ({"source_index": [True, False, True]}, "whole numbers, not bool"),
        ({"source_index": [0.0, 1.0, 2.0]}, "whole numbers, not float64"),
        ({"source_index": [[0, 1, 2]]}, r"of the shape \(1, 3\)"),
        ({"source_index": 1}, r"of the shape \(\)"),
        ({"source_index": b"\0\1\2"}, "whole numbers"),
        ({"source_index": np.array([0, 1, 2**64 - 1], np.uint64)}, "beyond any array"),
    ],
)
def test_a_bad_index_is_refused_before_anything_is_copied(cpu, indices, cause):
    target = np.zeros((3, 2))
    with pytest.raises(ferry.UsageError, match=cause):
        ferry.copy(ferry.to_device(np.ones((4, 2)), cpu), target, **indices)
    assert not target.any()


@pytest.mark.parametrize(
    ("target", "cause"),
    [(np.zeros((4, 3)), "blocks differ"), (np.zeros((4, 2), "f4"), "one dtype"), (np.zeros((4, 4))[:, ::2], "gaps")],
)
def test_blocks_that_differ_are_refused(cpu, target, cause):
    good = np.zeros((4, 2))
    with pytest.raises(ferry.UsageError, match=cause):
        ferry.copy([ferry.to_device(np.ones((4, 2)), cpu)] * 2, [good, target], target_index=[3, 2, 1, 0])
    assert not good.any()
