import numpy as np
import pytest
from support import MIB, assert_same, random_array

import ferry

cuda = pytest.importorskip("numba.cuda")


def fill_late(array, value, stream):
    """After about a tenth of a second, in the stream that numba would use."""
    cupy, test_cupy = pytest.importorskip("cupy"), pytest.importorskip("test_cupy")
    with cupy.cuda.ExternalStream(int(stream)) if stream else cupy.cuda.Stream.null:
        test_cupy.fill_late(cupy.asarray(array), value)


@pytest.mark.parametrize("shape", [(0, 3), (3, 5), (2 * MIB + 1,)], ids=str)
@pytest.mark.parametrize("dtype", ["int8", "complex128", [("x", "<f4"), ("y", "<i4")]], ids=str)
def test_numbas_arrays_are_sources_and_targets(dtype, shape):
    first, second = random_array(shape, dtype), random_array(shape, dtype)
    remote = cuda.to_device(first)
    assert ferry.to_device(remote) is remote
    assert_same(ferry.to_host(remote), first)
    ferry.copy(second, remote)
    assert_same(remote.copy_to_host(), second)


def test_a_slice_and_ferrys_own_array():
    source = random_array((5, 6))
    assert_same(ferry.to_host(cuda.to_device(source)[1:, ::2]), source[1:, ::2])
    assert_same(cuda.as_cuda_array(ferry.to_device(source)).copy_to_host(), source)


@pytest.mark.parametrize("size", [64, 8 * MIB])
@pytest.mark.parametrize("has_stream", [False, True])
def test_copies_that_race_with_a_kernel(has_stream, size):
    stream = cuda.stream() if has_stream else 0
    remote = cuda.to_device(np.zeros(size, np.uint8), stream=stream)
    fill_late(remote, 7, stream)
    assert (ferry.to_host(remote) == 7).all()
    fill_late(remote, 8, stream)
    ferry.copy(np.ones(size, np.uint8), remote)
    assert (remote.copy_to_host() == 1).all()
