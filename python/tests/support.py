import contextlib
import json
import os
import platform
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import numpy as np
import pyopencl

import ferry

ROOT = Path(__file__).resolve().parents[2]
MIB = 1 << 20

_random = np.random.default_rng(1)


def random_array(shape, dtype=np.float32):
    """Of any bits, so compare it with `assert_same`."""
    dtype = np.dtype(dtype)
    size = int(np.prod(shape)) * dtype.itemsize
    data = _random.integers(2 if dtype.kind == "b" else 256, size=size, dtype=np.uint8)
    return data.view(dtype).reshape(shape)


def random_view(chance, shape, steps=(-2, -1, 1, 1, 1, 2)):
    """The shape of a whole array, and a function that gives a view of it with that shape, and with any strides."""
    order = chance.permutation(len(shape)).tolist()
    slices, whole = [], []
    for axis in order:
        step, margin = int(chance.choice(steps)), int(chance.integers(2))
        whole.append((int(shape[axis]) - 1) * abs(step) + 1 + margin)
        slices.append(slice(margin, None, step) if step > 0 else slice(-1 - margin, None, step))
    back = tuple(np.argsort(order).tolist())

    def view(array):
        part = array[tuple(slices)]
        return part.permute(back) if hasattr(part, "permute") else part.transpose(back)

    return tuple(whole), view


def assert_same(found, expected):
    assert isinstance(found, np.ndarray)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    same_bytes = found.tobytes() == expected.tobytes()
    assert same_bytes


def run_python(code, *arguments, **environment):
    """Its standard output. It must succeed, and say nothing on standard error."""
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", textwrap.dedent(code), *map(str, arguments)]
    environment["PYTHONPATH"] = os.pathsep.join([*sys.path, str(Path(__file__).parent)])
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def under(command, script, python=sys.executable):
    """Runs a script under one of the `ferry` program's commands, or alone. It must succeed."""
    program = [Path(ferry.__file__).parent / "bin" / "ferry", *command, "--"] if command else []
    # The system's OpenCL loader has layers, and the CUDA Toolkit's has none.
    libraries = f"/usr/lib/{platform.machine()}-linux-gnu:{os.environ.get('LD_LIBRARY_PATH', '/nowhere')}"
    environment = os.environ | {"LD_LIBRARY_PATH": libraries}
    done = subprocess.run([*program, python, script], env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done


def trace_of(script, python=sys.executable, flags=("--no-prices",)):
    saved = script.with_suffix(".json")
    under(["trace", "--output", saved, *flags], script, python)
    return json.loads(saved.read_text())


def write_script(path, code):
    """Returns the line of each comment in it."""
    code = textwrap.dedent(code)
    path.write_text(code)
    return {line.partition("  # ")[2]: number for number, line in enumerate(code.splitlines(), 1) if "  # " in line}


def counts_in(trace):
    return {
        (site.get("line"), site["direction"], site["memory"]): (site["calls"], site["bytes"]) for site in trace["sites"]
    }


@contextlib.contextmanager
def gate(queue):
    """Holds the queue's later work back. Gives the function that lets it go, as leaving the block does."""
    event = pyopencl.UserEvent(queue.context)
    pyopencl.enqueue_barrier(queue, wait_for=[event])
    unopened = threading.Lock()

    def open_gate():
        if unopened.acquire(blocking=False):
            event.set_status(pyopencl.command_execution_status.COMPLETE)

    try:
        yield open_gate
    finally:
        open_gate()
        queue.finish()


def fill_later(array, value, queue):
    """With a command that PyOpenCL doesn't note in the array."""
    return pyopencl.enqueue_fill_buffer(queue, array.base_data, array.dtype.type(value), array.offset, array.nbytes)
