"""Each kind of array, there and back, as Ferry's own arrays."""

import array
import collections
import gc
import pickle
import sys

import ml_dtypes
import numpy as np
import pytest
from support import MIB, assert_same, random_array, run_python

import ferry

DTYPES = [
    *"bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 complex64 complex128".split(),
    *[ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, ml_dtypes.int4],
    *[">i4", "datetime64[ns]", "S5", [("x", "<f4"), ("y", "u1")]],
]
VIEWS = {
    "transposed": lambda a: a.T,
    "permuted": lambda a: a.transpose(1, 2, 0),
    "every other": lambda a: a[::2, :, 1::3],
    "reversed": lambda a: a[::-1, :, ::-1],
    "one column": lambda a: a[:, 2, 3],
    "broadcast": lambda a: np.broadcast_to(a[0, 0], (3, 4, 7)),
    "overlapping": lambda a: np.lib.stride_tricks.sliding_window_view(a.ravel(), 5),
    "inner range": lambda a: a[1:4],
}


class OnlyDlpack:
    def __init__(self, inner):
        self.inner = inner

    def __dlpack__(self, **options):
        return self.inner.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.inner.__dlpack_device__()


class OldDlpack(OnlyDlpack):
    def __dlpack__(self, stream=None):
        return self.inner.__dlpack__()


def round_trip(source, device):
    return ferry.to_host(ferry.to_device(source, device))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype_comes_back_to_the_bit(device, dtype):
    source = random_array((3, 5), dtype)
    remote = ferry.to_device(source, device)
    assert (remote.shape, remote.dtype, remote.device, remote.nbytes) == ((3, 5), source.dtype, device, source.nbytes)
    assert_same(ferry.to_host(remote), source)


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1,), (1, 1), (MIB + 3,), (9 * MIB + 1,)], ids=str)
def test_every_shape_comes_back(device, shape):
    source = random_array(shape)
    back = round_trip(source, device)
    assert_same(back, source)
    assert back.flags.writeable


@pytest.mark.parametrize("wrap", [np.asarray, OnlyDlpack])
@pytest.mark.parametrize("view", VIEWS)
def test_strided_sources_are_copied_rightly(device, view, wrap):
    source = VIEWS[view](random_array((5, 6, 7)))
    assert_same(round_trip(wrap(source), device), source)


def test_random_views_into_random_layouts(device):
    random = np.random.default_rng(7)
    for _ in range(200):
        whole = random_array(tuple(random.integers(1, 5, size=3)), random.choice(["u1", "f2", "i8", "c16"]))
        steps = random.choice([-2, -1, 1, 1, 1, 2], size=3)
        source = whole[tuple(slice(None, None, step) for step in steps)].transpose(random.permutation(3))
        order = random.permutation(3)
        like = np.zeros([source.shape[axis] for axis in order], source.dtype).transpose(np.argsort(order))
        remote = ferry.to_device(like, device)
        ferry.copy(source, remote)
        assert_same(ferry.to_host(remote), source)


def test_a_field_of_records_is_copied_rightly(device):
    source = random_array(9, [("x", "u1"), ("y", "<f4")])["y"]
    assert_same(round_trip(source, device), source)


def test_fortran_order_is_kept(device):
    source = np.asfortranarray(random_array((4, 6)))
    assert round_trip(source, device).strides == source.strides


def test_buffers_and_scalars_are_arrays_too(device):
    assert round_trip(b"ferry", device).tobytes() == b"ferry"
    assert round_trip(memoryview(b"a-b-c")[::2], device).tobytes() == b"abc"
    assert_same(round_trip(array.array("d", [1.5, 2.5]), device), np.array([1.5, 2.5]))
    assert_same(round_trip(np.float32(3), device), np.array(3, np.float32))
    assert_same(round_trip(OldDlpack(np.arange(4)), device), np.arange(4))


def test_containers_keep_their_form_and_their_other_items(device):
    Pair = collections.namedtuple("Pair", "x y")
    weights = collections.OrderedDict(b=random_array(3), a=random_array(MIB))
    weights._metadata = {"version": 1}
    tree = {"weights": weights, "more": [Pair(random_array(2), 7), (random_array(0), "name", None)]}

    remote = ferry.to_device(tree, device)
    back = ferry.to_host(remote)

    assert isinstance(remote["more"][0].x, ferry.Array)
    assert isinstance(tree["weights"]["a"], np.ndarray)
    assert list(back["weights"]) == ["b", "a"]
    assert back["weights"]._metadata == {"version": 1}
    assert_same(back["weights"]["a"], weights["a"])
    assert_same(back["more"][0].x, tree["more"][0].x)
    assert (back["more"][0].y, back["more"][1][1:]) == (7, ("name", None))
    assert ferry.to_device([], device) == []


def test_many_arrays_of_all_sizes_go_as_one(device):
    sources = [random_array(size, np.uint8) for size in np.random.default_rng(3).integers(0, 200_000, size=300)]
    for back, source in zip(round_trip(sources, device), sources, strict=True):
        assert_same(back, source)


def test_a_copy_above_one_stretch_between_looks_for_ctrl_c(device):
    sources = [np.arange(60 * MIB, dtype=np.uint32) + start for start in (1, 2, 3)]
    for back, source in zip(round_trip(sources, device), sources, strict=True):
        assert np.array_equal(back, source)


def test_what_is_there_already_comes_back_itself(device):
    source = random_array(4)
    remote = ferry.to_device(source, device)
    assert ferry.to_device(remote) is remote
    assert ferry.to_device(remote, device) is remote
    assert ferry.to_host(source) is source


def test_a_listed_device_names_one_and_the_default_is_the_best():
    listed = ferry.devices()
    assert ferry.to_device(np.zeros(1), listed[-1]).device == listed[-1].id
    best = min(listed, key=lambda device: device.kind == "cpu")
    assert ferry.to_device(np.zeros(1)).device == best.id


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (object(), "given the type object"),
        (iter([np.ones(2)]), "given the type list_iterator"),
        (np.ma.masked_equal([1, 2], 1), "lose its mask"),
    ],
)
def test_what_is_no_plain_array_is_refused(cpu, value, cause):
    with pytest.raises(ferry.UsageError, match=cause):
        ferry.to_device(value, cpu)


@pytest.mark.parametrize("value", ["text", None, 3, 2.5, np.array([object()])], ids=lambda value: type(value).__name__)
def test_what_holds_no_array_passes_through_by_itself(cpu, value):
    assert ferry.to_device(value, cpu) is value
    assert ferry.to_host(value) is value


def test_arrays_that_are_the_same_memory_stay_tied(device):
    weight = random_array((4, 4))
    others = [weight.T, weight[:2], weight.view(np.int32), weight.copy()]
    first, second, *rest = remotes = ferry.to_device([weight, weight[:], *others], device)
    assert first is second
    assert len({id(each) for each in remotes}) == 5
    back = ferry.to_host(remotes)
    assert back[0] is back[1]
    for found, expected in zip(back[1:], [weight, *others], strict=True):
        assert_same(found, expected)


def test_the_parts_of_a_loaders_batch_are_not_tied(device):
    words = np.ones(2)
    (batch,) = ferry.prefetch([{"inputs": words, "labels": words}], device)
    ferry.copy(np.zeros(2), batch["labels"])
    assert ferry.to_host(batch["inputs"]).tolist() == [1, 1]


@pytest.mark.parametrize(
    "label",
    [np.array(["a.png"]), np.array([b"a.png"]), np.array([None, 1]), np.zeros(1, "i4,O"), np.bytes_(b"a"), 3, None],
    ids=repr,
)
def test_what_holds_no_numbers_passes_through_a_container(cpu, label):
    batch = ferry.to_device({"x": np.ones(2), "label": label}, cpu)
    assert isinstance(batch["x"], ferry.Array)
    assert batch["label"] is label
    assert ferry.to_host(batch)["label"] is label
    ferry.copy({"x": np.full(2, 7.0), "label": label}, batch)
    assert ferry.to_host(batch["x"]).tolist() == [7, 7]
    assert ferry.to_device([label], cpu)[0] is label
    assert ferry.to_host({"only": (label,)})["only"][0] is label


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"device": "no such thing"}, ferry.NoDevice, "no such thing"),
        ({"device": 99}, ferry.NoDevice, "CUDA|NVIDIA"),
        ({"device": "cpu"}, ferry.UsageError, "to_host"),
        ({"stream": "fast"}, ferry.UsageError, "takes a CUDA stream"),
        ({"queue": 1}, ferry.UsageError, "takes a pyopencl.CommandQueue"),
        ({"device": "best-cpu", "stream": 0}, ferry.UsageError, "doesn't belong to opencl"),
    ],
)
def test_a_wrong_place_is_refused(options, error, cause):
    with pytest.raises(error, match=cause):
        ferry.to_device(np.zeros(1), **options)


def test_too_large_an_array_is_a_memory_error(device):
    huge = np.lib.stride_tricks.as_strided(np.zeros(1, np.uint8), (1 << 44,), (1,))
    with pytest.raises(ferry.OutOfMemory) as raised:
        ferry.to_device(huge, device)
    assert isinstance(raised.value, MemoryError)


def test_copy_fills_targets_in_every_direction(device):
    source = {"a": random_array((2, 3)), "b": [random_array(2 * MIB, np.int8), random_array(())]}
    zeros = {"a": np.zeros((2, 3), np.float32), "b": (np.zeros(2 * MIB, np.int8), np.zeros((), np.float32))}
    first, second = ferry.to_device(zeros, device), ferry.to_device(zeros, device)

    ferry.copy(source, first)
    ferry.copy(first, second)
    ferry.copy(second, zeros)

    assert_same(zeros["a"], source["a"])
    assert_same(zeros["b"][0], source["b"][0])
    assert_same(zeros["b"][1], source["b"][1])


def test_copy_writes_only_its_target(device):
    whole = np.zeros(10, np.uint8)
    ferry.copy(ferry.to_device(b"abc", device), OnlyDlpack(whole[3:6]))
    ferry.copy(b"z", whole[9:])
    assert whole.tobytes() == b"\0\0\0abc\0\0\0z"


def read_only(values):
    values.flags.writeable = False
    return values


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        (read_only(np.zeros(4, np.uint8)), r"target\[1\] is read-only"),
        (OnlyDlpack(read_only(np.zeros(4, np.uint8))), "read-only"),
        (OldDlpack(np.zeros(4, np.uint8)), "read-only"),
        (b"1234", "read-only"),
        (np.lib.stride_tricks.as_strided(np.zeros(1, np.uint8), (4,), (0,)), "is broadcast"),
        (np.zeros((2, 2), np.uint8), r"shape \(4,\).*\(2, 2\)"),
        (np.zeros(4, np.int8), "dtype uint8.*int8"),
        ([0, 0, 0, 0], "is a list, where an array"),
    ],
)
def test_a_bad_target_is_refused_before_anything_is_copied(cpu, target, cause):
    remote = ferry.to_device(np.ones(4, np.uint8), cpu)
    good = np.zeros(4, np.uint8)
    with pytest.raises(ferry.UsageError, match=cause):
        ferry.copy([remote, remote], [good, target])
    assert not good.any()


def test_containers_of_different_forms_are_refused():
    one = np.zeros(1)
    with pytest.raises(ferry.UsageError, match="has the key 'b'"):
        ferry.copy({"a": one}, {"a": one, "b": one})
    with pytest.raises(ferry.UsageError, match=r"source\['a'\] has 2 items"):
        ferry.copy({"a": [one, one]}, {"a": [one]})


def test_a_device_array_never_passes_for_its_elements(device):
    source = random_array((2, 3))
    remote = ferry.to_device(source, device)
    for misuse in (np.asarray, bool, pickle.dumps):
        with pytest.raises(TypeError, match="to_host"):
            misuse(remote)
    assert repr(remote) == f"ferry.Array(shape=(2, 3), dtype=float32, device='{device}')"
    assert_same(np.from_dlpack(remote, device="cpu"), source)
    with pytest.raises(BufferError):
        np.from_dlpack(remote, device="cpu", copy=False)


def test_a_result_that_is_alive_is_never_used_again(device):
    sources = [random_array(MIB) for _ in range(4)]
    remotes = [ferry.to_device(source, device) for source in sources]
    tails = [ferry.to_host(remote)[-5:] for remote in remotes]
    for _ in range(4):
        round_trip(random_array(MIB), device)
    for source, remote, tail in zip(sources, remotes, tails, strict=True):
        assert_same(tail, source[-5:])
        assert_same(ferry.to_host(remote), source)


def test_memory_of_results_that_are_gone_is_kept_until_trim(device):
    gc.collect()
    ferry.trim()
    gc.disable()
    try:
        for _ in range(5):
            round_trip([random_array(MIB)], device)
    finally:
        gc.enable()
    assert ferry.trim() == 2 * 4 * MIB
    assert ferry.trim() == 0


def test_no_reference_to_a_source_stays(cpu):
    source = random_array(8)
    before = sys.getrefcount(source)
    ferry.to_device([source, OnlyDlpack(source)], cpu)
    assert sys.getrefcount(source) == before


def test_bfloat16_needs_no_other_package(cpu, tmp_path):
    header = b'{"w":{"dtype":"BF16","shape":[2],"data_offsets":[0,4]}}'
    (tmp_path / "w.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + b"abcd")
    said = run_python(
        """
        import ctypes, sys
        sys.modules["ml_dtypes"] = None
        import ferry
        back = ferry.to_host(ferry.load_safetensors(sys.argv[1], sys.argv[2]))["w"]
        back = ferry.to_host(ferry.to_device(back, sys.argv[2]))
        exported = ferry._core.import_capsule(back.__dlpack__())
        print(back, exported.element, ctypes.string_at(exported.address, 4))
        """,
        tmp_path,
        cpu,
    )
    assert said == "ferry.Array(shape=(2,), dtype=bfloat16, device='cpu') (4, 16, 1) b'abcd'\n"


@pytest.mark.parametrize("on_device", [False, True])
def test_a_target_that_another_pair_reads_is_refused(device, on_device):
    arrays = [np.full(2, value) for value in range(3)]
    if on_device:
        arrays = ferry.to_device(arrays, device)
    with pytest.raises(ferry.UsageError, match=r"source\[1\] and target\[0\] overlap"):
        ferry.copy(arrays[:-1], arrays[1:])
    assert [ferry.to_host(each)[0] for each in arrays] == [0, 1, 2]


def test_targets_may_be_tied_or_adjacent_but_not_overlap(device):
    one, two = ferry.to_device([np.full(2, 1), np.full(2, 2)], device)
    whole = np.zeros(4, int)
    ferry.copy([one, two, one], [whole[:2], whole[:2], whole[2:]])
    assert whole.tolist() == [2, 2, 1, 1]
    with pytest.raises(ferry.UsageError, match="overlap"):
        ferry.copy([one, two], [whole[:2], whole[1:3]])
    ferry.copy(whole, whole)
    assert whole.tolist() == [2, 2, 1, 1]


def test_a_dict_whose_items_are_its_attributes(cpu):
    class Attributes(dict):
        def __init__(self, **items):
            super().__init__(items)
            self.__dict__ = self

    source = Attributes(x=np.ones(2))
    assert isinstance(ferry.to_device(source, cpu).x, ferry.Array)
    assert isinstance(source.x, np.ndarray)


def test_opencl_memory_is_handed_to_no_library(cpu):
    with pytest.raises(BufferError, match="queue="):
        ferry.to_device(np.ones(2), cpu).__dlpack__()
