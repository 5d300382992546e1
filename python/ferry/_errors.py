"""The exceptions, which the bindings raise too."""


class Error(Exception):
    """The base of everything that Ferry raises."""

    __module__ = "ferry"


class UsageError(Error, ValueError):
    """A bad argument or input. The message names the cause."""

    __module__ = "ferry"


class NoDevice(Error):
    """No device matches. The message says what to install or change."""

    __module__ = "ferry"


class Unsupported(Error):
    """The device or the host can't do what was asked."""

    __module__ = "ferry"


class OutOfMemory(Unsupported, MemoryError):
    """The device or the host has no room."""

    __module__ = "ferry"


class DriverError(Error):
    """A call to CUDA or OpenCL failed. `status` is its `cudaError_t` or `cl_int`."""

    __module__ = "ferry"

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
