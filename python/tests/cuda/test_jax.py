import ml_dtypes
import numpy as np
import pytest
from support import MIB, assert_same, random_array

import ferry

jax = pytest.importorskip("jax")


@pytest.mark.parametrize("shape", [(), (0, 3), (3, 5), (2 * MIB + 1,)], ids=str)
@pytest.mark.parametrize("dtype", ["bool", "int8", ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, "float32"], ids=str)
def test_jax_and_ferry_read_each_others_uploads(dtype, shape):
    source = random_array(shape, dtype)
    assert_same(ferry.to_host(jax.device_put(source)), source)
    assert_same(np.asarray(jax.dlpack.from_dlpack(ferry.to_device(source, jax.devices()[0]))), source)


def test_an_array_on_jaxs_cpu_is_uploaded():
    source = random_array((4, 5))
    assert_same(ferry.to_host(ferry.to_device(jax.device_put(source, jax.devices("cpu")[0]))), source)


def test_jax_computes_with_fortran_order():
    source = np.asfortranarray(np.arange(12, dtype=np.float32).reshape(3, 4))
    assert (jax.dlpack.from_dlpack(ferry.to_device(source)) + 1).tolist() == (source + 1).tolist()


def test_a_download_that_races_with_the_computation():
    @jax.jit
    def count_up(matrix, start):
        for _ in range(40):
            matrix = matrix @ matrix
        return matrix[0] + start

    identity = jax.numpy.eye(8192)
    count_up(identity, 0).block_until_ready()
    pending = count_up(identity, 5)
    assert not pending.is_ready()
    assert ferry.to_host(pending).tolist() == [6] + [5] * 8191


def test_jaxs_arrays_are_read_only():
    with pytest.raises(ferry.UsageError, match="read-only"):
        ferry.copy(np.ones(4, np.float32), jax.numpy.zeros(4))
