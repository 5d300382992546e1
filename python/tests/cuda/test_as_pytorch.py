"""Whatever `.to()`, `.cpu()` and `copy_` take gives the same result through Ferry."""

import copy
import io
import os

import numpy as np
import pytest
from support import MIB, random_view

import ferry

torch = pytest.importorskip("torch")

from tensors import assert_alike, bits, random_tensor  # noqa: E402

PLACES = {"cpu": torch.clone, "pinned": torch.Tensor.pin_memory, "cuda": torch.Tensor.cuda}
ROUTES = [(one, other) for one in PLACES for other in PLACES if "cuda" in (one, other) or one == other]


@pytest.mark.parametrize(("origin", "destination"), ROUTES)
def test_copy_between_random_views_and_dtypes(origin, destination):
    chance = np.random.default_rng(4)
    dtypes = [torch.float32] * 3 + [torch.bfloat16, torch.int16]
    for turn in range(40):
        shape = tuple(
            chance.integers(*({0: (205, 215), 5: (80, 130), 9: (80, 130)}.get(turn % 10, (1, 6))), size=3).tolist()
        )
        given = shape[1:] if turn % 10 == 9 else shape
        whole_source, view_source = random_view(chance, given, (1, 1, 1, 2))
        whole_target, view_target = random_view(chance, shape, (1, 1, 1, 2))
        source = PLACES[origin]((torch.rand(whole_source) * 999).to(chance.choice(dtypes)))
        target = PLACES[destination](random_tensor(whole_target, chance.choice(dtypes)))
        expected = target.clone()
        view_target(expected).copy_(view_source(source))
        pair = view_source(source), view_target(target)
        ferry.copy(*pair) if turn % 4 == 0 else ferry.copy(pair[:1], pair[1:])
        assert_alike(target, expected)


def test_a_caches_interleaved_parts_and_its_own_halves():
    cache = torch.zeros(4, 6, MIB // 4, device="cuda")
    ferry.copy([torch.full((4, 1, MIB // 4), value) for value in (1.0, 2.0, 3.0)], list(cache[:, :3].split(1, 1)))
    ferry.copy(cache[:, :3], cache[:, 3:])
    assert cache.mean((0, 2)).tolist() == [1, 2, 3] * 2


@pytest.mark.parametrize(("origin", "destination"), ROUTES)
@pytest.mark.parametrize("view", [lambda t: t, lambda t: t[:, 1], lambda t: t[:, :, :5], torch.Tensor.double])
def test_blocks_by_index(origin, destination, view):
    source = view(PLACES[origin](torch.rand(300, 2, 2048)))
    target = PLACES[destination](torch.zeros(400, *source.shape[1:]))
    source_index, target_index = torch.randint(300, (200,)), torch.randperm(400)[:200]
    expected = target.clone()
    expected[target_index] = source[source_index].to(expected)
    ferry.copy(source, target, source_index=source_index.cuda(), target_index=target_index)
    assert_alike(target, expected)


def test_blocks_move_within_one_cache():
    cache = torch.arange(4.0, device="cuda")
    ferry.copy(cache, cache, source_index=[0, 1], target_index=[1, 2])
    assert cache.tolist() == [0, 0, 1, 3]


def test_a_tensor_that_only_pytorch_can_copy_keeps_its_turn():
    class Picture(torch.Tensor):
        pass

    middle, last = torch.zeros(3), torch.zeros(3, device="cuda")
    ferry.copy([torch.ones(3), middle], [middle.as_subclass(Picture), last])
    assert last.tolist() == [1, 1, 1]


def test_a_number_fills_a_tensor():
    target = torch.zeros(2, dtype=torch.float64, device="cuda")
    ferry.copy(0.1, target)
    assert target.tolist() == [0.1, 0.1]


def tied_model():
    layers = [torch.nn.Embedding(2048, 512), torch.nn.BatchNorm1d(512), torch.nn.Linear(512, 2048)]
    layers[2].weight = layers[0].weight
    return torch.nn.Sequential(*layers)


def saved_size(state):
    file = io.BytesIO()
    torch.save(state, file)
    return file.tell()


def test_a_module_moves_in_place_with_its_gradients_and_ties():
    model = tied_model()
    words = torch.arange(8)
    model(words).sum().backward()
    expected = copy.deepcopy(model)
    for one, other in zip(expected.parameters(), model.parameters(), strict=True):
        one.grad = other.grad.clone()
    parameters = list(model.parameters())

    for move, device in ((ferry.to_device, "cuda"), (ferry.to_host, "cpu")):
        assert move(model) is model
        expected.to(device)
        assert model[2].weight is model[0].weight
        for before, now, other in zip(parameters, model.parameters(), expected.parameters(), strict=True):
            assert now is before
            assert now.is_leaf
            assert_alike(now.grad, other.grad)
        for name, tensor in expected.state_dict().items():
            assert_alike(model.state_dict()[name], tensor)
        assert bits(model(words.to(device))) == bits(expected(words.to(device)))


def test_modules_in_a_container_move_too():
    first, second = torch.nn.Linear(1024, 1024), torch.nn.Linear(8, 8)
    weight = first.weight.detach().clone()
    moved = ferry.to_device({"state": first.state_dict(), "models": [first, second]})
    assert moved["models"] == [first, second]
    assert first.weight.is_cuda and second.bias.is_cuda
    assert torch.equal(moved["state"]["weight"].cpu(), weight)
    ferry.to_host([first, second])
    assert not second.bias.is_cuda
    assert torch.equal(first.weight, weight)


def test_a_modules_own_rules_hold():
    class Knowing(torch.nn.LSTM):
        def to(self, device):
            self.knows = device.type
            return super().to(device)

    knowing = ferry.to_device(Knowing(256, 256))
    assert knowing.knows == "cuda"
    assert len({weight.untyped_storage().data_ptr() for weight in knowing.parameters()}) == 1
    partly = torch.nn.Sequential(torch.nn.Linear(2, 2, device="meta"), torch.nn.Linear(2, 2))
    with pytest.raises(NotImplementedError, match="meta tensor"):
        ferry.to_device(partly)
    assert partly[1].weight.is_cpu


def test_a_part_that_a_module_keeps_on_the_host_never_leaves_it():
    class Keeping(torch.nn.Sequential):
        def to(self, device):
            self[1].to(device)
            return self

    model = Keeping(torch.nn.Embedding(8192, 1024), torch.nn.Linear(1024, 1024))
    expected = model[1].weight.clone()
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    ferry.to_device(model)
    assert torch.cuda.max_memory_allocated() - before < 8 * MIB
    assert (model[0].weight.device.type, model[1].weight.device.type) == ("cpu", "cuda")
    assert bits(ferry.to_host(model)[1].weight) == bits(expected)


def test_a_checkpoint_keeps_its_size():
    model = tied_model()
    size = saved_size(model.state_dict())
    assert saved_size(ferry.to_host(model.cuda().state_dict())) <= size


@pytest.mark.parametrize("view", [lambda t: t, lambda t: t[:, 1:]])
def test_gradients_pass_through_a_large_parameters_copies(view):
    weight = torch.nn.Parameter(torch.rand(4096, 2048))
    remote, again = ferry.to_device([view(weight), view(weight)])
    assert type(remote.grad_fn).__name__ == "MovedBackward"
    back = ferry.to_host(view(remote * again))
    assert type(back.grad_fn).__name__ == "MovedBackward"
    (found,) = torch.autograd.grad(back.sum(), weight, create_graph=True)
    (expected,) = torch.autograd.grad(view(view(weight).square()).sum(), weight)
    assert torch.equal(found, expected)
    assert torch.autograd.grad(found.sum(), weight)[0].max() == 2


@pytest.mark.parametrize(
    "use", [lambda t: t.resize_(2 * MIB), torch.Tensor.numpy, torch.Tensor.share_memory_, lambda t: None]
)
def test_a_result_can_be_resized_whatever_became_of_the_one_before(use):
    remote = torch.rand(MIB, device="cuda")
    use(ferry.to_host(remote))
    result = ferry.to_host(remote)
    assert not result.is_shared()
    assert result.untyped_storage().nbytes() == 4 * MIB
    assert bits(result.resize_(3 * MIB)[:MIB]) == bits(remote)


@pytest.mark.parametrize("hold", [lambda t: t[5:], torch.Tensor.untyped_storage, torch.Tensor.numpy, torch.to_dlpack])
def test_a_results_memory_is_used_again_only_once_nothing_holds_it(hold):
    ferry.trim()
    remote = torch.rand(MIB, device="cuda")
    address = ferry.to_host(remote).data_ptr()
    held = hold(ferry.to_host(remote))
    assert ferry.to_host(remote).data_ptr() != address
    assert ferry.trim() == 4 * MIB
    del held


def test_results_that_went_to_other_processes_hold_no_files_open():
    ferry.trim()
    remote = torch.rand(MIB, device="cuda")
    before = len(os.listdir("/proc/self/fd"))
    for size in range(MIB - 100, MIB):
        ferry.to_host(remote[:size]).share_memory_()
    assert len(os.listdir("/proc/self/fd")) < before + 20
