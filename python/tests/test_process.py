"""Importing, signals, threads, forks and exits."""

import ast
import concurrent.futures
import inspect
import subprocess
import sys
from pathlib import Path

import pytest
from support import MIB, assert_same, random_array, run_python

import ferry


def test_importing_loads_no_driver_and_no_framework():
    said = run_python("""
        import sys, ferry
        print(open("/proc/self/maps").read())
        print(*sys.modules)
        """)
    assert "_core" in said
    for name in ("libOpenCL", "libcuda", "libnvidia", "libpocl", "pandas", "ml_dtypes"):
        assert name not in said
    assert not {"torch", "cupy", "jax", "pyopencl"} & set(said.split())


@pytest.mark.parametrize(("absent", "remedy"), [("loader", "no ICD loader"), ("driver", "none.so: cannot open")])
def test_with_no_driver_it_says_what_is_missing(tmp_path, absent, remedy):
    if absent == "loader":
        (tmp_path / "libOpenCL.so.1").write_text("A file that can't be loaded ends the search for one that can.")
    said = run_python(
        """
        import ferry
        print(len(ferry.devices()), ferry.devices().problems, ferry.doctor().verdict)
        for call in (lambda: ferry.to_device(b"1"), ferry.run):
            try:
                call()
            except ferry.NoDevice as error:
                print(error)
        """,
        LD_LIBRARY_PATH=str(tmp_path),
        OCL_ICD_VENDORS=f"{tmp_path}/",
        OCL_ICD_FILENAMES=str(tmp_path / "none.so"),
        CUDA_VISIBLE_DEVICES="",
    )
    assert said.startswith(("0 ['cuda: ", '0 ["cuda: '))
    assert not said.splitlines()[0].endswith("pass")
    assert said.count(remedy) == 3


@pytest.mark.parametrize(
    "call",
    [
        "ferry.run('upload:*', size='1..1MiB', device=cpu, precision=0, max_time=2)",
        "ferry.doctor(device=cpu, duration=3600)",
        "with gate(queue): ferry.to_device(b'1', queue=queue)",
    ],
)
def test_ctrl_c_ends_a_call_and_the_next_one_works(cpu, call):
    said = run_python(
        f"""
        import os, signal, sys, threading, ferry, pyopencl
        from support import gate
        signal.signal(signal.SIGINT, signal.default_int_handler)
        cpu = sys.argv[1]
        queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
        threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            {call}
        except KeyboardInterrupt:
            print("interrupted", ferry.to_device(b"ok", queue=queue).get().tobytes())
        """,
        cpu,
    )
    assert said == "interrupted b'ok'\n"


def test_threads_copy_at_once(device):
    def round_trips(size):
        for _ in range(10):
            source = random_array(size, "u1")
            assert_same(ferry.to_host(ferry.to_device(source, device)), source)
        return size

    sizes = [5, 2 * MIB, 2 * MIB, 3 * MIB]
    with concurrent.futures.ThreadPoolExecutor(4) as threads:
        assert list(threads.map(round_trips, sizes)) == sizes


def test_a_forked_child_has_its_own_results_is_refused_the_device_and_exits(device):
    said = run_python(
        """
        import os, sys, ferry, numpy as np
        device = sys.argv[1]
        remote = ferry.to_device(np.full(1 << 22, 7), device)
        result = ferry.to_host(remote)
        batches = ferry.prefetch([np.zeros(1 << 22)] * 3, device)
        next(batches)
        if os.fork() == 0:
            print(result.min(), result.max())
            result[:] = 0
            for call in (lambda: ferry.to_host(remote), lambda: ferry.to_device(result, device), lambda: next(batches)):
                try:
                    call()
                except ferry.UsageError as error:
                    print("fork" in str(error))
            del remote, result, batches
            ferry.trim()
            sys.stdout.flush()
            os._exit(0)
        print(os.wait()[1], result.min(), ferry.to_host(remote).min(), len(list(batches)))
        """,
        device,
    )
    assert said.split() == ["7", "7", "True", "True", "True", "0", "7", "7", "2"]


def test_a_child_that_is_forked_before_any_copy_may_use_the_device(device):
    said = run_python(
        """
        import os, sys, ferry
        if os.fork() == 0:
            print(ferry.to_host(ferry.to_device(b"ok", sys.argv[1])).tobytes())
        else:
            print(os.wait()[1])
        """,
        device,
    )
    assert said.split() == ["b'ok'", "0"]


def test_python_exits_with_copies_in_flight(device):
    said = run_python(
        """
        import sys, threading, ferry, numpy as np
        source = np.ones(1 << 23)
        copied = threading.Event()
        def copy_for_ever():
            while True:
                ferry.to_host(ferry.to_device(source, sys.argv[1]))
                copied.set()
        threading.Thread(target=copy_for_ever, daemon=True).start()
        copied.wait()
        batches = ferry.prefetch([source] * 3, sys.argv[1])
        print(next(batches).shape)
        """,
        device,
    )
    assert said == f"({1 << 23},)\n"


def test_the_programs_come_with_the_package():
    done = subprocess.run([sys.executable, "-m", "ferry", "--version"], capture_output=True, text=True)
    assert ferry.__version__ in done.stdout
    said = run_python("import ferry._programs; ferry._programs.bm_copy_buffer()", "--list")
    assert "upload:misaligned" in said


def test_every_public_name_has_a_docstring():
    assert [name for name in ferry.__all__ if not inspect.getdoc(getattr(ferry, name))] == []


def test_the_stub_has_the_names_of_the_bindings():
    def declared(body):
        nodes = [node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        return {node.name: node for node in nodes if not node.name.startswith("_")}

    def bound(value):
        return {name for name in vars(value) if not name.startswith("_")}

    stub = declared(ast.parse(Path(ferry.__file__).with_name("_core.pyi").read_text()).body)
    assert {*stub, "version", "recycled_from"} == bound(ferry._core)
    for name, node in stub.items():
        if isinstance(node, ast.ClassDef):
            assert set(declared(node.body)) == bound(getattr(ferry._core, name))
