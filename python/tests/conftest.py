import functools

import pyopencl
import pytest

import ferry


def opencl_devices():
    return [device for platform in pyopencl.get_platforms() for device in platform.get_devices()]


@functools.cache
def device_ids():
    devices = ferry.devices()
    assert devices, devices.problems
    return [device.id for device in devices]


def pytest_generate_tests(metafunc):
    """The tests that take a `device` or a `queue` run on every one that the machine has."""
    if "device" in metafunc.fixturenames:
        metafunc.parametrize("device", device_ids())


@pytest.fixture(scope="session", params=opencl_devices(), ids=lambda device: device.platform.name.split()[0])
def queue(request):
    return pyopencl.CommandQueue(pyopencl.Context([request.param]))


@pytest.fixture(scope="session")
def cpu():
    """The id of a CPU device."""
    return next(device.id for device in ferry.devices() if device.kind == "cpu")
