"""`ferry trace` and `ferry boost`, as they come with the package, on Python scripts."""

import os
import sys

import pytest
from support import MIB, counts_in, trace_of, under, write_script

import ferry

PYTHONS = [path for path in os.environ.get("FERRY_TEST_PYTHONS", sys.executable).split(":") if path]


def test_a_site_is_the_scripts_line_and_not_the_librarys(tmp_path):
    script = tmp_path / "tráin 学.py"
    line = write_script(
        script,
        """
        import threading, numpy, pyopencl, pyopencl.array
        queue = pyopencl.CommandQueue(pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1]))

        def step(host):
            return pyopencl.array.to_device(queue, host)  # up

        for _ in range(3):
            remote = step(numpy.ones(1000))  # loop
        thread = threading.Thread(target=lambda: remote.get())  # down
        thread.start()
        thread.join()
        """,
    )
    trace = trace_of(script)
    assert counts_in(trace) == {
        (line["up"], "upload", "pageable"): (3, 24000),
        (line["down"], "download", "pageable"): (1, 8000),
    }
    upload = next(site for site in trace["sites"] if site["direction"] == "upload")
    assert upload["stack"] == [f"step at {script}:{line['up']}", f"<module> at {script}:{line['loop']}"]
    assert trace["complete"]
    with pytest.raises(ferry.UsageError, match="it is a trace"):
        ferry.read(script.with_suffix(".json"))


def test_a_site_names_the_package_that_copies(tmp_path):
    (tmp_path / "site-packages/loading").mkdir(parents=True)
    write_script(
        tmp_path / "site-packages/loading/__init__.py",
        """
        import numpy, pyopencl.array
        def load(queue, count):
            return [pyopencl.array.to_device(queue, numpy.ones(1)) for _ in range(count)]
        """,
    )
    script = tmp_path / "job.py"
    write_script(
        script,
        f"""
        import sys, threading, numpy, pyopencl, ferry
        sys.path.append({str(tmp_path / "site-packages")!r})
        import loading
        queue = pyopencl.CommandQueue(pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1]))
        loading.load(queue, 40)
        threading.Thread(target=loading.load, args=(queue, 41)).start()
        for _ in range(42):
            ferry.to_device(numpy.ones(1), queue=queue)
        list(ferry.prefetch(map(loading.load, [queue], [3]), queue=queue))
        """,
    )
    trace = trace_of(script)
    packages = {site["calls"]: (site.get("library"), site["copier"]) for site in trace["sites"]}
    assert packages == dict.fromkeys((3, 40, 41), ("loading", "pyopencl")) | {42: (None, "ferry")}
    small = [finding["message"] for finding in trace["findings"] if finding["code"] == "small-transfer"]
    assert sorted(message.partition(" makes")[0] for message in small) == [
        "__init__.py:4 of loading",
        "job.py:6, inside loading,",
    ]


@pytest.mark.parametrize("python", PYTHONS)
def test_it_reads_this_pythons_frames(python, tmp_path):
    line = write_script(
        tmp_path / "plain.py",
        """
        import ctypes as c
        cl = c.CDLL("libOpenCL.so.1")
        cl.clCreateContext.restype = cl.clCreateCommandQueue.restype = cl.clCreateBuffer.restype = c.c_void_p
        platform, device, zero = c.c_void_p(), c.c_void_p(), c.c_size_t(0)
        cl.clGetPlatformIDs(1, c.byref(platform), None)
        cl.clGetDeviceIDs(platform, c.c_ulong(0xFFFFFFFF), 1, c.byref(device), None)
        context = c.c_void_p(cl.clCreateContext(None, 1, c.byref(device), None, None, None))
        queue = c.c_void_p(cl.clCreateCommandQueue(context, device, zero, None))
        buffer = c.c_void_p(cl.clCreateBuffer(context, zero, c.c_size_t(64), None, None))
        write = cl.clEnqueueWriteBuffer

        def batches():
            for size in (8, 16):
                yield write(queue, buffer, 1, zero, c.c_size_t(size), bytes(64), 0, None, None)  # first
                yield write(queue, buffer, 1, zero, c.c_size_t(1), bytes(64), 0, None, None)  # second

        for _ in range(100):
            assert sum(batches()) == 0  # loop
        """,
    )
    trace = trace_of(tmp_path / "plain.py", python)
    assert counts_in(trace) == {
        (line["first"], "upload", "pageable"): (200, 2400),
        (line["second"], "upload", "pageable"): (200, 200),
    }
    assert trace["sites"][0]["stack"][1:] == [f"<module> at {tmp_path / 'plain.py'}:{line['loop']}"]


def test_boost_takes_pyopencls_copies_and_changes_no_bit(tmp_path):
    write_script(
        tmp_path / "job.py",
        f"""
        import hashlib, numpy, pyopencl, pyopencl.array
        queue = pyopencl.CommandQueue(pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1]))
        host = numpy.random.default_rng(1).random({MIB} + 1, numpy.float32)
        print(hashlib.sha256((pyopencl.array.to_device(queue, host) * 3).get()).hexdigest())
        """,
    )
    boosted = under(["boost", "--force"], tmp_path / "job.py")
    assert boosted.stdout == under([], tmp_path / "job.py").stdout
    assert "took over 2 copies" in boosted.stderr
