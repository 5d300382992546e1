import functools
import os

import pytest

import ferry

# Or JAX would take most of the GPU's memory from the others.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"


def pytest_runtest_setup():
    if not has_cuda():
        pytest.skip("there is no CUDA device")


@functools.cache
def has_cuda():
    return len(ferry.devices("cuda")) > 0
