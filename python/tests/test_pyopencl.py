import threading

import ml_dtypes
import numpy as np
import pyopencl
import pyopencl.array
import pyopencl.tools
import pytest
from support import MIB, assert_same, fill_later, gate, random_array

import ferry


@pytest.mark.parametrize("shape", [(), (0, 3), (5, 7), (3 * MIB + 1,)], ids=str)
def test_pyopencl_and_ferry_read_each_others_uploads(queue, shape):
    source = random_array(shape)
    ours = ferry.to_device(source, queue=queue)
    assert isinstance(ours, pyopencl.array.Array)
    assert ours.queue == queue
    assert_same(ours.get(), source)
    assert_same(ferry.to_host(pyopencl.array.to_device(queue, source)), source)


def test_a_result_computes(queue):
    assert (ferry.to_device(np.arange(4, dtype=np.int32), queue=queue) * 2).get().tolist() == [0, 2, 4, 6]


@pytest.mark.parametrize("axes", [(2, 1, 0), (1, 2, 0)])
def test_transposed_sources_arrive_in_an_order_that_pyopencl_has(queue, axes):
    source = random_array((2, 3, 4), ml_dtypes.bfloat16).transpose(axes)
    remote = ferry.to_device(source, queue=queue)
    assert remote.flags.forc
    assert_same(ferry.to_host(remote), source)


def test_slices_and_pooled_memory(queue):
    source = random_array((8, 3))
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    remote = pyopencl.array.to_device(queue, source, allocator=pool)
    assert_same(ferry.to_host(remote[2:5]), source[2:5])
    assert_same(ferry.to_host(remote.T), source.T)

    ferry.copy(remote[0], remote[7])
    source[7] = source[0]
    assert_same(remote.get(), source)


def test_overlapping_arrays_are_refused(queue):
    remote = pyopencl.array.zeros(queue, 8, np.uint8)
    with pytest.raises(ferry.UsageError, match="overlap"):
        ferry.copy(remote[:4], remote[2:6])


def test_other_contexts_and_odd_queues_are_refused(queue):
    here = pyopencl.array.zeros(queue, 4, np.uint8)
    elsewhere = pyopencl.CommandQueue(pyopencl.Context([queue.device]))
    with pytest.raises(ferry.UsageError, match="context"):
        ferry.copy(here, pyopencl.array.zeros(elsewhere, 4, np.uint8))
    with pytest.raises(ferry.UsageError, match="context"):
        ferry.to_host(here, queue=elsewhere)
    with pytest.raises(ferry.UsageError, match="no queue"):
        ferry.to_host(here.with_queue(None))
    assert ferry.to_host(here.with_queue(None), queue=queue).tolist() == [0] * 4

    unordered = pyopencl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    with pytest.raises(ferry.UsageError, match="in-order"):
        ferry.to_device(np.zeros(1), queue=pyopencl.CommandQueue(queue.context, properties=unordered))


def test_another_devices_array_is_refused(queue, device):
    with pytest.raises(ferry.UsageError, match="context|through the host"):
        ferry.to_device(ferry.to_device(np.zeros(4), device), queue=queue)


# In these, another thread opens the gate, which it could not do if the waiting one held the GIL.


@pytest.mark.parametrize("size", [16, 4 * MIB])
def test_a_download_follows_the_work_in_the_queue(queue, size):
    remote = pyopencl.array.zeros(queue, size, np.uint8)
    with gate(queue) as open_gate:
        fill_later(remote, 7, queue)
        threading.Timer(0.05, open_gate).start()
        assert (ferry.to_host(remote) == 7).all()


def test_an_upload_follows_the_work_in_the_queue(queue):
    remote = pyopencl.array.zeros(queue, 4 * MIB, np.uint8)
    with gate(queue) as open_gate:
        fill_later(remote, 7, queue)
        threading.Timer(0.05, open_gate).start()
        ferry.copy(np.ones(4 * MIB, np.uint8), remote)
    assert (remote.get() == 1).all()


@pytest.mark.parametrize("way", ["event", "its own queue", "source's queue"])
def test_a_copy_follows_work_on_the_array_in_another_queue(queue, way):
    other = pyopencl.CommandQueue(queue.context)
    remote = pyopencl.array.zeros(queue, 16, np.uint8)
    target = pyopencl.array.zeros(queue, 16, np.uint8)
    queue.finish()
    with gate(other) as open_gate:
        event = fill_later(remote, 7, other)
        threading.Timer(0.05, open_gate).start()
        if way == "event":
            remote.add_event(event)
            ferry.copy(remote, target)
        else:
            ferry.copy(remote.with_queue(other), target, queue=queue if way == "its own queue" else None)
        assert (target.get() == 7).all()
