import numpy as np
import pytest
from support import MIB, assert_same, random_array

import ferry

cuda = pytest.importorskip("numba.cuda")


@cuda.jit
def fill_late(array, value):
    for _ in range(100):
        cuda.nanosleep(1_000_000)
    for index in range(cuda.threadIdx.x, array.size, cuda.blockDim.x):
        array[index] = value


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


@pytest.mark.filterwarnings("ignore:.*Grid size")
@pytest.mark.parametrize("size", [64, 8 * MIB])
@pytest.mark.parametrize("has_stream", [False, True])
def test_copies_that_race_with_a_kernel(has_stream, size):
    stream = cuda.stream() if has_stream else 0
    remote = cuda.to_device(np.zeros(size, np.uint8), stream=stream)
    fill_late[1, 1024, stream](remote, 7)
    assert (ferry.to_host(remote) == 7).all()
    fill_late[1, 1024, stream](remote, 8)
    ferry.copy(np.ones(size, np.uint8), remote)
    assert (remote.copy_to_host() == 1).all()
