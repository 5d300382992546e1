import numpy as np
import pytest
from support import MIB, assert_same, random_array

import ferry

cupy = pytest.importorskip("cupy")

FILL_LATE = """
extern "C" __global__ void fill_late(unsigned char* data, long long size, int value) {
  // Unsigned, since a fault in any process sets the clock back to 0.
  for (unsigned long long start = clock64(); clock64() - start < 200000000;) {}
  for (long long i = threadIdx.x; i < size; i += blockDim.x) data[i] = value;
}"""


def fill_late(array, value):
    """On the current stream, after about a tenth of a second."""
    cupy.RawKernel(FILL_LATE, "fill_late")((1,), (1024,), (array, np.int64(array.size), np.int32(value)))


@pytest.mark.parametrize("shape", [(), (0, 3), (3, 5), (2 * MIB + 1,)], ids=str)
@pytest.mark.parametrize("dtype", ["bool", "int8", "float16", "float32", "complex128"])
def test_cupy_and_ferry_read_each_others_uploads(dtype, shape):
    source = random_array(shape, dtype)
    assert_same(ferry.to_host(cupy.asarray(source)), source)
    assert_same(cupy.from_dlpack(ferry.to_device(source)).get(), source)
    assert_same(cupy.asarray(ferry.to_device(source, cupy.cuda.Device(0))).get(), source)


@pytest.mark.parametrize("view", [lambda a: a.T, lambda a: a[::2, 1:], lambda a: a[::-1], lambda a: a[2:]])
def test_strided_sources(view):
    source = random_array((5, 6))
    remote = view(cupy.asarray(source))
    assert_same(ferry.to_host(remote), view(source))
    target = np.empty(remote.shape, np.float32)
    ferry.copy(remote, target)
    assert_same(target, view(source))


@pytest.mark.parametrize("side", [5, 1500])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("view", [lambda a: a.T, lambda a: a[:, 2:], lambda a: a[::-2, ::3]])
def test_targets_with_gaps_or_another_dtype(view, dtype, side):
    expected = np.zeros((side, side), np.float32)
    source = np.random.default_rng(1).random(view(expected).shape).astype(dtype)
    view(expected)[...] = source
    for origin in (source, cupy.asarray(source)):
        target = cupy.zeros((side, side), np.float32)
        ferry.copy(origin, view(target))
        assert_same(target.get(), expected)


@pytest.mark.parametrize("size", [64, 8 * MIB])
@pytest.mark.parametrize("kind", ["null", "ptds", "non-blocking"])
def test_copies_that_race_with_work_on_the_stream(kind, size):
    stream = cupy.cuda.Stream(non_blocking=True) if kind == "non-blocking" else getattr(cupy.cuda.Stream, kind)
    with stream:
        remote = cupy.zeros(size, np.uint8)
        fill_late(remote, 7)
        assert not stream.done
        assert (ferry.to_host(remote) == 7).all()

        fill_late(remote, 8)
        ferry.copy(np.ones(size, np.uint8), remote)
        assert (remote.get() == 1).all()

        fill_late(remote, 9)
    assert (ferry.to_host(remote, stream=stream) == 9).all()


def test_a_copy_between_two_libraries_follows_both_streams():
    torch = pytest.importorskip("torch")
    target = torch.zeros(64, dtype=torch.uint8, device="cuda")
    with cupy.cuda.Stream(non_blocking=True):
        source = cupy.zeros(64, np.uint8)
        fill_late(source, 7)
        ferry.copy(source, target)
    assert target.tolist() == [7] * 64
