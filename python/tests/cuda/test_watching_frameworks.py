"""`ferry trace` and `ferry boost` on unchanged PyTorch, CuPy and JAX scripts."""

import collections
import json

import pytest
from support import MIB, counts_in, trace_of, under, write_script

TRAINING = """
    import hashlib, os, torch
    torch.manual_seed(1)

    def job():
        model = torch.nn.Linear(4096, 512).to("cuda")  # model
        data = torch.utils.data.TensorDataset(torch.randn(2048, 4096))
        for (batch,) in torch.utils.data.DataLoader(data, batch_size=512, num_workers=2):
            loss = model(batch.to("cuda")).square().mean()  # batch
            loss.backward()
            loss.item()  # loss
        staged = torch.ones(1 << 20).pin_memory()
        source = staged.to("cuda", non_blocking=True)  # pinned
        target = torch.empty_like(source)

        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            source.copy_(staged, non_blocking=True)
            torch.mul(source, 3, out=target)
        for value in (2, 5):
            staged.fill_(value)
            graph.replay()  # graph
            print(hashlib.sha256(target.cpu().numpy()).hexdigest())
        print(hashlib.sha256(model.weight.grad.cpu().numpy()).hexdigest())
    """

PROFILED = """
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        job()
    profile.export_chrome_trace(__file__ + ".profile")
    """

OTHERS = {
    "cupy": "back = cupy.asnumpy(cupy.asarray(host) * 3)",
    "jax": "back = numpy.asarray(jax.device_put(host) * 3)",
    "numba.cuda": "back = numba.cuda.to_device(host * 3).copy_to_host()",
}
# Of the two copies, those that the library stages itself, and that boost so can't take.
STAGED = {"cupy": 1, "jax": 2, "numba.cuda": 0}


@pytest.fixture
def torch_script(tmp_path):
    pytest.importorskip("torch")
    return tmp_path / "train.py"


def test_a_trace_has_the_scripts_lines_and_the_profilers_totals(torch_script):
    line = write_script(torch_script, TRAINING + "\n    job()")
    trace = trace_of(torch_script)
    assert trace["complete"]
    counts = counts_in(trace)
    assert counts[line["model"], "upload", "pageable"] == (2, 8 * MIB + 2048)
    assert counts[line["batch"], "upload", "pageable"] == (4, 32 * MIB)
    assert counts[line["loss"], "download", "pinned"] == (4, 16)
    assert counts[line["pinned"], "upload", "pinned"] == (1, 4 * MIB)
    assert counts[line["graph"], "upload", "pinned"] == (2, 8 * MIB)
    libraries = {site.get("line"): site.get("library") for site in trace["sites"]}
    assert (libraries[line["model"]], libraries[line["batch"]]) == (None, None)

    write_script(torch_script, TRAINING + PROFILED)
    under([], torch_script)
    theirs, ours = collections.Counter(), collections.Counter()
    for event in json.loads(torch_script.with_suffix(".py.profile").read_text())["traceEvents"]:
        if event.get("cat") == "gpu_memcpy":
            direction = {"HtoD": "upload", "DtoH": "download", "DtoD": "device"}[event["name"].split()[1]]
            theirs.update({(direction, "calls"): 1, (direction, "bytes"): event["args"]["bytes"]})
    for site in trace["sites"]:
        ours.update({(site["direction"], count): site[count] for count in ("calls", "bytes")})
    assert ours == theirs


def test_beside_pytorchs_profiler_a_trace_is_whole_or_says_that_it_is_not(torch_script):
    line = write_script(torch_script, TRAINING + PROFILED)
    trace = trace_of(torch_script)
    assert not trace["complete"] or counts_in(trace)[line["batch"], "upload", "pageable"] == (4, 32 * MIB)


def test_a_graphs_copies_that_pytorchs_profiler_takes_pass_no_budget(torch_script):
    line = write_script(
        torch_script,
        """
        import torch
        staged, remote = torch.ones(1000).pin_memory(), torch.empty(1000, device="cuda")
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            remote.copy_(staged, non_blocking=True)
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
            graph.replay()  # graph
            torch.cuda.synchronize()
        """,
    )
    trace = trace_of(torch_script)
    assert not trace["complete"] or counts_in(trace)[line["graph"], "upload", "pinned"] == (1, 4000)


def test_a_program_that_shuts_cupti_down_passes_no_budget(torch_script):
    write_script(
        torch_script,
        """
        import ctypes, torch
        torch.ones(8).cuda().cpu()
        cupti = next(line.split()[-1] for line in open("/proc/self/maps") if "libcupti" in line)
        ctypes.CDLL(cupti).cuptiActivityFlushAll(1)
        ctypes.CDLL(cupti).cuptiFinalize()
        torch.ones(8).cuda().cpu()
        """,
    )
    trace = trace_of(torch_script)
    assert not trace["complete"] or sum(site["calls"] for site in trace["sites"]) == 4


def test_boost_changes_no_bit_of_pytorchs_results(torch_script):
    write_script(torch_script, TRAINING + "\n    job()")
    boosted = under(["boost"], torch_script)
    assert boosted.stdout == under([], torch_script).stdout
    assert "took over 8 copies" in boosted.stderr


@pytest.mark.parametrize("framework", OTHERS)
def test_other_frameworks_are_counted_and_keep_their_results(framework, tmp_path):
    pytest.importorskip(framework)
    script = tmp_path / "job.py"
    write_script(
        script,
        f"""
        import hashlib, numpy, {framework}
        host = numpy.random.default_rng(1).random({16 * MIB}, numpy.float32)
        {OTHERS[framework]}
        print(hashlib.sha256(back).hexdigest(), (back == host * 3).all())
        """,
    )
    trace = trace_of(script)
    assert trace["complete"]
    for direction in ("upload", "download"):
        moved = sum(site["bytes"] for site in trace["sites"] if site["direction"] == direction)
        assert 64 * MIB <= moved < 65 * MIB
    staged = [finding["message"] for finding in trace["findings"] if "stages on one thread" in finding["message"]]
    assert len(staged) == STAGED[framework]
    boosted = under(["boost"], script)
    assert boosted.stdout == under([], script).stdout
    assert "True" in boosted.stdout
    assert f"took over {2 - STAGED[framework]} cop" in boosted.stderr


def test_boost_takes_copies_into_expandable_segments(torch_script, monkeypatch):
    monkeypatch.setenv("PYTORCH_CUDA_ALLOC_CONF", "expandable_segments:True")
    write_script(torch_script, "import torch; host = torch.rand(1 << 24); print(host.cuda().cpu().equal(host))")
    boosted = under(["boost"], torch_script)
    assert boosted.stdout == "True\n"
    assert "took over 2 copies" in boosted.stderr
