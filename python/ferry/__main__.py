"""`python -m ferry` is the `ferry` program."""

from ._programs import ferry

ferry()
