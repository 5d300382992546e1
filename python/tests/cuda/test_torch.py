import copy
import functools
import io

import numpy as np
import pytest
from support import MIB, assert_same, random_array, run_python

import ferry

torch = pytest.importorskip("torch")

from tensors import assert_alike, bits, random_tensor  # noqa: E402

DTYPES = (
    "bool uint8 int8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64 complex64 complex128 "
    "float8_e4m3fn float8_e5m2 float8_e8m0fnu float4_e2m1fn_x2"
).split()
SIZES = [64, 16 * MIB]


def keep_busy():
    """The current stream, for about a tenth of a second."""
    torch.cuda._sleep(200_000_000)


@pytest.fixture(params=["alone", "in a list"])
def move(request):
    """Alone, a small tensor takes a way of its own."""
    return (lambda call, tensor: call(tensor)) if request.param == "alone" else (lambda call, tensor: call([tensor])[0])


@pytest.fixture(params=["default", "side"])
def stream(request):
    """It is the current one. The kernels are loaded, since loading one waits for all streams."""
    chosen = torch.cuda.default_stream() if request.param == "default" else torch.cuda.Stream()
    keep_busy()
    torch.zeros(64, dtype=torch.uint8, device="cuda").fill_(1).clone().sum().item()
    with torch.cuda.stream(chosen):
        yield chosen
    torch.cuda.synchronize()


@pytest.mark.parametrize("shape", [(), (0, 3), (3, 5), (2 * MIB + 1,)], ids=str)
@pytest.mark.parametrize("dtype", DTYPES)
def test_tensors_come_back_as_from_to_and_cpu(dtype, shape, move):
    source = random_tensor(shape, getattr(torch, dtype))
    remote = move(ferry.to_device, source)
    assert_alike(remote, source.to("cuda"))
    assert_alike(move(ferry.to_host, remote), source)


@pytest.mark.parametrize(
    "view",
    [
        lambda t: t.transpose(1, 3),
        lambda t: t.contiguous(memory_format=torch.channels_last),
        lambda t: t[:, ::2, 1:],
        lambda t: t[1:],
        lambda t: t[:, :2],
        lambda t: t.transpose(1, 3)[:, 1:, ::2],
        lambda t: t[:1].expand(3, -1, -1, -1),
    ],
)
@pytest.mark.parametrize("side", [4, 256, 1100])
def test_strided_tensors(view, side, move):
    source = random_tensor((3, 6, side, side))
    assert_alike(move(ferry.to_device, view(source)), view(source).to("cuda"))
    remote = view(source.to("cuda"))
    assert_alike(move(ferry.to_host, remote), remote.cpu())


def test_peculiar_tensors_go_by_pytorchs_own_way(move):
    to_device = functools.partial(move, ferry.to_device)
    weight = torch.ones(3, requires_grad=True)
    ferry.to_host(to_device(weight) * 2).sum().backward()
    assert weight.grad.tolist() == [2, 2, 2]
    assert to_device(torch.tensor([1j]).conj()).item() == -1j
    assert to_device(torch.eye(2).to_sparse()).to_dense().tolist() == [[1, 0], [0, 1]]
    with pytest.raises(RuntimeError, match="leaf Variable that requires grad"):
        ferry.copy(torch.zeros(3, device="cuda"), weight)
    with pytest.raises(ferry.UsageError, match="requires a gradient"):
        ferry.copy(weight, ferry.to_device(np.zeros(3, np.float32)))
    assert to_device(torch.tensor([1j]).conj().imag).item() == -1
    assert to_device(torch.nested.nested_tensor([weight.detach()])).unbind()[0].tolist() == [1, 1, 1]
    assert to_device(torch.quantize_per_tensor(weight.detach(), 0.5, 0, torch.qint8)).dequantize().sum() == 3
    assert torch.vmap(to_device)(torch.ones(2, 3)).sum().item() == 6
    assert torch.jit.trace(lambda each: to_device(each) + 1, torch.ones(2))(torch.zeros(2)).tolist() == [1, 1]
    assert torch.func.jvp(to_device, (torch.ones(1),), (torch.full((1,), 3.0),))[1].item() == 3


def test_autograd_notices_a_copy_into_what_it_saved():
    saved = torch.ones(3, device="cuda")
    loss = (torch.ones(3, device="cuda", requires_grad=True) * saved).sum()
    ferry.copy([torch.zeros(3)], [saved])
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_state_dict_goes_there_and_back_and_into_a_model():
    model = torch.nn.Sequential(torch.nn.Conv2d(64, 512, 3), torch.nn.BatchNorm2d(512))
    state = model.state_dict()
    file = io.BytesIO()
    torch.save(ferry.to_host(ferry.to_device(state)), file)
    for name, tensor in torch.load(io.BytesIO(file.getvalue())).items():
        assert_alike(tensor, state[name])

    other = copy.deepcopy(model).to("cuda", memory_format=torch.channels_last)
    other[0].reset_parameters()
    ferry.copy(state, other.state_dict())
    assert torch.equal(other[0].weight.cpu(), model[0].weight)


def test_every_name_of_the_device_gives_memory_from_pytorchs_allocator():
    for name in (None, 0, "cuda", "cuda:0", torch.device("cuda"), torch.device("cuda", 0)):
        before = torch.cuda.memory_allocated()
        remote = ferry.to_device(torch.zeros(128), name)
        assert torch.cuda.memory_allocated() == before + 512
        assert ferry.to_device(remote, name) is remote
        del remote


@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize("size", SIZES)
def test_copies_that_race_with_work_on_the_stream(stream, size, pinned):
    host = torch.ones(size, dtype=torch.uint8, pin_memory=pinned)
    remote = torch.zeros(size, dtype=torch.uint8, device="cuda")
    ferry.to_host(ferry.to_device(host))

    keep_busy()
    remote.fill_(7)
    assert not stream.query()
    assert ferry.to_host(remote).unique().tolist() == [7]

    keep_busy()
    before = remote.clone()
    ferry.copy(host, remote)
    host.fill_(2)
    assert (before.unique().tolist(), remote.unique().tolist()) == ([7], [1])


@pytest.mark.parametrize("size", SIZES)
def test_an_upload_into_memory_that_queued_work_still_writes(stream, size):
    freed = torch.empty(size, dtype=torch.uint8, device="cuda")
    address = freed.data_ptr()
    keep_busy()
    freed.fill_(7)
    del freed
    remote = ferry.to_device(torch.ones(size, dtype=torch.uint8))
    assert remote.data_ptr() == address
    assert remote.unique().tolist() == [1]


@pytest.mark.parametrize("as_handle", [False, True])
def test_a_given_stream_is_followed(stream, as_handle):
    other = torch.cuda.Stream()
    remote = torch.zeros(MIB, dtype=torch.uint8, device="cuda")
    remote[::2].contiguous()
    torch.cuda.synchronize()
    for view in (remote, remote[::2]):
        value = view.numel() // (MIB // 2)
        with torch.cuda.stream(other):
            keep_busy()
            remote.fill_(value)
        back = ferry.to_host(view, stream=other.cuda_stream if as_handle else other)
        assert back.unique().tolist() == [value]


def test_a_given_stream_does_not_wait_for_the_current_one(stream):
    other = torch.cuda.Stream()
    source = random_tensor(4 * MIB)
    ferry.to_device(source, stream=other)
    for _ in range(10):
        keep_busy()
    remote = ferry.to_device(source, stream=other)
    assert not stream.query()
    assert bits(remote) == bits(source)


@pytest.mark.parametrize("size", SIZES)
def test_ferrys_array_is_not_used_again_while_pytorch_still_reads_it(stream, size):
    ferry.trim()
    borrowed = torch.from_dlpack(ferry.to_device(np.ones(size, np.uint8)))
    address = borrowed.data_ptr()
    copied = torch.empty_like(borrowed)
    keep_busy()
    copied.copy_(borrowed)
    del borrowed
    assert torch.from_dlpack(ferry.to_device(np.zeros(size, np.uint8))).data_ptr() == address
    assert copied.unique().tolist() == [1]


def test_ferry_sees_what_pytorch_writes_into_its_array(stream):
    own = ferry.to_device(np.zeros(64, np.uint8))
    borrowed = torch.from_dlpack(own)
    keep_busy()
    borrowed.fill_(7)
    assert (ferry.to_host(own) == 7).all()


@pytest.mark.parametrize("shape", [(), (0, 2), (3, 4)], ids=str)
def test_pytorch_takes_ferrys_arrays(shape):
    source = np.array(random_array(shape), order="F")
    assert_same(torch.from_dlpack(ferry.to_device(source)).cpu().numpy(), source)


def test_a_capture_is_refused_and_survives():
    remote = torch.zeros(4, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        remote += 1
        with pytest.raises(ferry.UsageError, match="capturing a graph"):
            ferry.copy(torch.ones(4), remote)
    graph.replay()
    assert remote.tolist() == [1] * 4


@pytest.mark.parametrize("as_numpy", [False, True])
def test_prefetch_races_with_slow_steps(stream, as_numpy):
    batches = (torch.full((4 * MIB,), step) for step in range(12))
    sums = []
    for batch in ferry.prefetch(each.numpy() if as_numpy else each for each in batches):
        torch.cuda._sleep(40_000_000)
        sums.append(torch.from_dlpack(batch).sum())
    assert [total.item() for total in sums] == [step * 4 * MIB for step in range(12)]


def test_forked_workers_read_a_download_and_feed_prefetch():
    said = run_python("""
        import ferry, torch
        data = ferry.to_host(torch.arange(1 << 24, device="cuda").reshape(64, -1))
        loader = torch.utils.data.DataLoader(
            torch.utils.data.TensorDataset(data), batch_size=8, num_workers=2, multiprocessing_context="fork")
        for epoch in range(2):
            print(sum(batch.sum().item() for batch, in ferry.prefetch(loader)))
        """)
    assert said.split() == [str((1 << 24) * ((1 << 24) - 1) // 2)] * 2


def test_ctrl_c_ends_a_wait_for_the_stream():
    said = run_python("""
        import os, signal, threading, ferry, torch
        signal.signal(signal.SIGINT, signal.default_int_handler)
        remote = ferry.to_device(torch.zeros(4))
        torch.cuda._sleep(6_000_000_000)
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            ferry.to_host(remote)
        except KeyboardInterrupt:
            print(torch.cuda.current_stream().query())
        """)
    assert said == "False\n"


@pytest.mark.parametrize("framework", ["torch", None])
def test_safetensors_load_as_the_package_loads_them(tmp_path, framework):
    files = pytest.importorskip("safetensors.torch")
    tensors = {dtype: random_tensor((3, 4), getattr(torch, dtype)) for dtype in DTYPES if dtype != "complex128"}
    tensors |= {"large": random_tensor(20 * MIB + 1), "empty": torch.zeros(0, 2), "scalar": torch.tensor(3)}
    files.save_file(tensors, tmp_path / "model.safetensors")
    weights = ferry.load_safetensors(tmp_path, framework=framework)
    assert weights.keys() == tensors.keys()
    for name, tensor in tensors.items():
        assert_alike(weights[name] if framework else torch.from_dlpack(weights[name]), tensor.to("cuda"))


def test_the_host_reads_pinned_memory_only_after_the_stream_has_filled_it(stream):
    sevens = torch.full((4, 6), 7, dtype=torch.uint8, device="cuda")
    host = torch.zeros(4, 6, dtype=torch.uint8, pin_memory=True)
    keep_busy()
    host.copy_(sevens, non_blocking=True)
    assert ferry.to_device(host[:, :3]).unique().tolist() == [7]


def test_pytorch_gets_no_array_in_the_other_order_of_bytes():
    with pytest.raises(BufferError, match=">f4"):
        torch.as_tensor(ferry.to_device(np.arange(4, dtype=">f4")), device="cuda")


@pytest.mark.parametrize("layout", ["sparse_coo", "sparse_csr", "sparse_csc"])
def test_a_sparse_result_is_not_used_again_while_the_given_stream_reads_it(stream, layout):
    other = torch.cuda.Stream()
    ones = torch.ones(64, 64).to_sparse(layout=getattr(torch, layout))
    remote = ferry.to_device(ones, stream=other)
    with torch.cuda.stream(other):
        remote.values().sum()
        keep_busy()
        total = remote.values().sum()
    del remote
    zeros = [torch.zeros(64 * 64, device="cuda") for _ in range(8)]
    other.synchronize()
    assert (total.item(), len(zeros)) == (64 * 64, 8)


@pytest.mark.parametrize("as_numpy", [False, True])
def test_prefetch_uploads_beside_a_step_and_does_not_run_ahead(stream, as_numpy):
    source = torch.ones(MIB)
    ends = []
    for batch in ferry.prefetch([source.numpy() if as_numpy else source] * 10):
        assert len(ends) < 4 or ends[-4].query()
        assert as_numpy or len(ends) < 3 or not ends[-1].query()
        torch.cuda._sleep(40_000_000)
        torch.from_dlpack(batch).sum()
        ends.append(stream.record_event())


def test_a_packed_sequence_keeps_its_sizes_on_the_host():
    packed = torch.nn.utils.rnn.pack_sequence([torch.ones(2, 3), torch.ones(3, 3)], enforce_sorted=False)
    remote = ferry.to_device(packed)
    assert [part.device.type for part in remote] == ["cuda", "cpu", "cuda", "cuda"]
