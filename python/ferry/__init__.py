"""Fast copies to and from GPUs, and benchmarks that say whether a machine is normal.

    gpu = ferry.to_device(array)
    back = ferry.to_host(gpu)
    print(ferry.doctor())

Importing this starts no driver.
"""

from . import _core
from ._array import Array
from ._copying import copy
from ._errors import DriverError, Error, NoDevice, OutOfMemory, Unsupported, UsageError
from ._measuring import compare, devices, doctor, read, run
from ._moving import to_device, to_host, trim
from ._prefetch import prefetch
from ._records import Device, Finding, Result, Row
from ._reports import Comparison, Devices, Diagnosis, Results
from ._weights import load_safetensors

__version__: str = _core.version

__all__ = [
    "Array",
    "Comparison",
    "Device",
    "Devices",
    "Diagnosis",
    "DriverError",
    "Error",
    "Finding",
    "NoDevice",
    "OutOfMemory",
    "Result",
    "Results",
    "Row",
    "Unsupported",
    "UsageError",
    "compare",
    "copy",
    "devices",
    "doctor",
    "load_safetensors",
    "prefetch",
    "read",
    "run",
    "to_device",
    "to_host",
    "trim",
]
