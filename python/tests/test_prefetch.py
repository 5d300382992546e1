import itertools
import types
import weakref

import numpy as np
import pytest
from support import MIB, assert_same, random_array

import ferry


def test_batches_arrive_in_order(device):
    batches = [{"x": random_array(size), "name": str(size)} for size in (3, MIB, 0, 2 * MIB, 1)]
    arrived = list(ferry.prefetch(batches, device))
    assert [batch["name"] for batch in arrived] == [batch["name"] for batch in batches]
    for remote, batch in zip(arrived, batches, strict=True):
        assert_same(ferry.to_host(remote["x"]), batch["x"])
    assert list(ferry.prefetch([], device)) == []


def numbers_in(batches):
    return [int(ferry.to_host(batch)[0]) for batch in batches]


def test_it_has_the_loaders_length_and_each_loop_starts_anew(cpu):
    loader = [np.full(1, step) for step in range(3)]
    batches = ferry.prefetch(loader, cpu)
    assert len(batches) == 3
    assert numbers_in(itertools.islice(batches, 2)) == [0, 1]
    assert numbers_in(batches) == [0, 1, 2]
    loader.append(np.full(1, 3))
    assert len(batches) == 4
    assert [numbers_in(pair) for pair in zip(batches, batches, strict=True)] == [[step, step] for step in range(4)]


def test_a_loop_goes_on_where_next_stopped(cpu):
    batches = ferry.prefetch([np.full(1, step) for step in range(3)], cpu)
    assert numbers_in([next(batches)]) == [0]
    assert numbers_in(batches) == [1, 2]
    assert numbers_in(batches) == [0, 1, 2]


def test_a_look_at_the_first_batch_changes_only_one_loop(cpu):
    batches = ferry.prefetch([np.full(1, step) for step in range(5)], cpu)
    next(batches)
    assert [numbers_in(itertools.islice(batches, 2)) for _ in range(2)] == [[1, 2], [0, 1]]


def test_next_and_a_loop_draw_from_one_pass(cpu):
    batches = ferry.prefetch([np.full(1, step) for step in range(4)], cpu)
    for _ in range(2):
        assert [numbers_in([first, next(batches)]) for first in batches] == [[0, 1], [2, 3]]
    batches = ferry.prefetch([np.full(1, step) for step in range(4)], cpu)
    assert numbers_in([next(batches), *itertools.islice(batches, 1), next(batches)]) == [0, 1, 2]


def test_a_batch_keeps_its_labels_when_the_loader_reuses_their_array(cpu):
    def loader():
        names = np.zeros(1, "U4")
        for step in range(3):
            names[0] = f"f{step}"
            yield np.full(1, step), names

    assert [names[0] for _, names in list(ferry.prefetch(loader(), cpu))] == ["f0", "f1", "f2"]


def test_what_is_no_loader_is_refused_at_once(cpu):
    with pytest.raises(ferry.UsageError, match="given the type function"):
        ferry.prefetch(lambda: [], cpu)


def test_a_generator_has_no_length_and_is_drawn_once(cpu):
    batches = ferry.prefetch((np.full(1, step) for step in range(3)), cpu)
    with pytest.raises(TypeError, match="has no len"):
        len(batches)
    assert batches
    assert numbers_in(itertools.islice(batches, 1)) == [0]
    assert numbers_in(list(batches)) == [1, 2]
    assert list(batches) == []


def test_a_loader_may_fill_one_buffer_again_and_again(queue):
    def loader():
        buffer = np.empty(8 * MIB, np.uint8)
        for step in range(12):
            buffer[::-1] = step
            yield buffer

    found = [np.unique(batch.get()).tolist() for batch in ferry.prefetch(loader(), queue=queue)]
    assert found == [[step] for step in range(12)]


def test_a_batch_is_what_the_loader_yielded_whatever_the_loop_then_writes(device):
    replay = np.zeros(4 * MIB, np.int32)
    labels = {"step": None}
    seen = []

    def loader():
        for step in range(6):
            labels["step"] = step
            yield replay, types.SimpleNamespace(labels=labels)

    for batch, note in ferry.prefetch(loader(), device):
        replay[::-1] += 1
        seen.append((np.unique(ferry.to_host(batch)).tolist(), note.labels["step"]))
    assert seen == [([step], step) for step in range(6)]


def test_two_may_draw_from_one_buffer(device):
    buffer = np.zeros(4 * MIB, np.int32)

    def loader(first):
        for step in range(first, first + 4):
            buffer[::-1] = step
            yield buffer

    pairs = zip(ferry.prefetch(loader(0), device), ferry.prefetch(loader(10), device), strict=True)
    found = [[np.unique(each).tolist() for each in ferry.to_host(pair)] for pair in pairs]
    assert found == [[[step], [step + 10]] for step in range(4)]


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


def test_no_batch_is_held_while_the_next_is_made(cpu):
    made = []

    def new_batch():
        assert all(earlier() is None for earlier in made)
        batch = np.ones(4)
        made.append(weakref.ref(batch))
        return batch

    assert len(list(ferry.prefetch((new_batch() for _ in range(3)), cpu))) == 3
