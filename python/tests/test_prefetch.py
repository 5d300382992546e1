import gc
import threading
import weakref

import numpy as np
import pytest
from support import MIB, assert_same, gate, random_array

import ferry


def test_batches_arrive_in_order(device):
    batches = [{"x": random_array(size), "name": str(size)} for size in (3, MIB, 0, 2 * MIB, 1)]
    arrived = list(ferry.prefetch(batches, device))
    assert [batch["name"] for batch in arrived] == [batch["name"] for batch in batches]
    for remote, batch in zip(arrived, batches, strict=True):
        assert_same(ferry.to_host(remote["x"]), batch["x"])
    assert list(ferry.prefetch([], device)) == []


def test_a_loader_may_fill_one_buffer_again_and_again(queue):
    def loader():
        buffer = np.empty(8 * MIB, np.uint8)
        for step in range(12):
            buffer[::-1] = step
            yield buffer

    found = [np.unique(batch.get()).tolist() for batch in ferry.prefetch(loader(), queue=queue)]
    assert found == [[step] for step in range(12)]


def test_the_next_batch_is_on_its_way_while_this_one_is_used(queue):
    sources = []
    threads = set()

    def loader():
        for step in range(3):
            batch = np.full(MIB, step)
            sources.append(weakref.ref(batch))
            threads.add(threading.current_thread())
            yield batch
            del batch

    batches = ferry.prefetch(loader(), queue=queue)
    assert next(batches).get()[-1] == 0
    assert len(sources) == 2
    with gate(queue):
        # Neither handing out the second nor starting the third waits for the queue.
        second = next(batches)
        gc.collect()
        assert [source() is not None for source in sources] == [False, False, True]
    assert second.get()[-1] == 1
    assert next(batches).get()[-1] == 2
    assert threads == {threading.current_thread()}


def test_an_error_comes_after_the_batches_before_it(cpu):
    def loader():
        yield np.zeros(1)
        yield np.ones(1)
        raise KeyError("the third")

    batches = ferry.prefetch(loader(), cpu)
    assert [ferry.to_host(next(batches))[0] for _ in range(2)] == [0, 1]
    with pytest.raises(KeyError, match="the third"):
        next(batches)


def test_leaving_early_lets_go_of_the_loader(device):
    closed = []

    def loader():
        try:
            while True:
                yield np.zeros(4 * MIB)
        finally:
            closed.append(True)

    for _ in ferry.prefetch(loader(), device):
        break
    assert closed
